#include "objects/mailbox.h"

#include <sys/eventfd.h>
#include <unistd.h>

namespace forebay::python {
namespace {

struct Mailbox {
  PyObject base;
  std::shared_ptr<Tray> tray;
};

PyTypeObject *mailbox_type = nullptr;

PyObject *make(PyTypeObject *type, PyObject * /*unused*/, PyObject * /*unused*/) {
  const int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (descriptor < 0) {
    return PyErr_SetFromErrno(PyExc_OSError);
  }
  auto tray = std::make_shared<Tray>(descriptor);
  Mailbox *self = PyObject_New(Mailbox, type);
  if (self != nullptr) {
    std::construct_at(&self->tray, std::move(tray));
  }
  return as_object(self);
}

void destroy(Mailbox *self) {
  std::destroy_at(&self->tray);
  free_object(as_object(self));
}

PyObject *fileno(Mailbox *self, PyObject * /*unused*/) {
  return PyLong_FromLong(self->tray->descriptor());
}

// It keeps the GIL, which the loop could only wait for anyway.
PyObject *post(Mailbox *self, PyObject *number) {
  const uint64_t ticket = PyLong_AsUnsignedLongLong(number);
  if (PyErr_Occurred() != nullptr) {
    return nullptr;
  }
  self->tray->post(ticket);
  Py_RETURN_NONE;
}

PyObject *take(Mailbox *self, PyObject * /*unused*/) {
  const std::vector<uint64_t> tickets = self->tray->take();
  Ref list(PyList_New(static_cast<Py_ssize_t>(tickets.size())));
  for (size_t i = 0; list && i < tickets.size(); ++i) {
    PyObject *number = PyLong_FromUnsignedLongLong(tickets[i]);
    if (number == nullptr) {
      return nullptr;
    }
    PyList_SET_ITEM(list.get(), static_cast<Py_ssize_t>(i), number);
  }
  return list.release();
}

PyMethodDef methods[] = {
    {"fileno", method(fileno), METH_NOARGS, "fileno($self, /)\n--\n\nFor the loop to watch."},
    {"post", method(post), METH_O, "post($self, ticket, /)\n--\n\nLeaves a ticket."},
    {"take", method(take), METH_NOARGS, "take($self, /)\n--\n\nTakes all tickets, oldest first."},
    {}};

PyType_Slot slots[] = {
    {Py_tp_new, slot(make)}, {Py_tp_dealloc, slot(destroy)}, {Py_tp_methods, methods}, {}};

} // namespace

Tray::~Tray() { close(descriptor_); }

void Tray::post(uint64_t ticket) {
  std::unique_lock lock(mutex_);
  tickets_.push_back(ticket);
  const bool first = tickets_.size() == 1;
  lock.unlock();
  if (first) {
    eventfd_write(descriptor_, 1);
  }
}

// The descriptor is cleared first, so that a ticket is never left behind with it unreadable.
std::vector<uint64_t> Tray::take() {
  eventfd_t count = 0;
  eventfd_read(descriptor_, &count);
  const std::lock_guard lock(mutex_);
  return std::exchange(tickets_, {});
}

bool add_mailbox_type(PyObject *module) {
  mailbox_type =
      add_type(module, {"forebay._native.Mailbox", sizeof(Mailbox), 0, kFinalType, slots});
  return mailbox_type != nullptr;
}

std::shared_ptr<Tray> tray_of(PyObject *mailbox) {
  if (Py_TYPE(mailbox) != mailbox_type) {
    PyErr_SetString(PyExc_TypeError, "not a mailbox");
    return nullptr;
  }
  return reinterpret_cast<Mailbox *>(mailbox)->tray;
}

} // namespace forebay::python
