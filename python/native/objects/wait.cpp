#include "objects/wait.h"

#include "gil.h"
#include "objects/connection.h"
#include "objects/errors.h"
#include "objects/mailbox.h"
#include "objects/pool.h"
#include "objects/site.h"

namespace forebay::python {
namespace {

// The GIL guards every field.
struct Wait {
  PyObject base;
  Pool *pool;
  uint64_t site;
  forebay_wait handle; // 0 unless it has started and not ended
  bool cancelled;
};

struct Notice {
  std::shared_ptr<Tray> tray;
  uint64_t ticket;
};

void deliver(void *context) {
  const auto *notice = static_cast<Notice *>(context);
  notice->tray->post(notice->ticket);
}

void drop_notice(void *context) { delete static_cast<Notice *>(context); }

PyObject *make(PyTypeObject *type, PyObject *arguments, PyObject * /*unused*/) {
  PyObject *object = nullptr;
  Pool *pool = PyArg_UnpackTuple(arguments, "Wait", 1, 1, &object) != 0 ? as_pool(object) : nullptr;
  Wait *self = pool == nullptr ? nullptr : PyObject_New(Wait, type);
  if (self != nullptr) {
    Py_INCREF(pool);
    *self = {.base = self->base, .pool = pool, .site = outer_site()};
  }
  return as_object(self);
}

void leave_queue(Wait *self) {
  self->cancelled = true;
  if (const forebay_wait handle = std::exchange(self->handle, 0)) {
    forebay_wait_cancel(handle, nullptr);
  }
}

void destroy(Wait *self) {
  leave_queue(self);
  Py_DECREF(self->pool);
  free_object(as_object(self));
}

PyObject *lend(Wait *self, forebay_conn conn) {
  return as_object(with_its_transaction(make_connection(as_object(self->pool), conn)));
}

PyObject *attempt(Wait *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  Request request{.fields = plain_request(self->site)};
  if (!request.read(*self->pool, {values, count, keywords})) {
    return nullptr;
  }
  forebay_conn conn = 0;
  forebay_error *error = nullptr;
  const int32_t status =
      forebay_try_acquire_labelled(self->pool->handle, &request.fields, &conn, &error);
  if (status == FOREBAY_WOULD_BLOCK) {
    Py_RETURN_NONE;
  }
  return status == FOREBAY_OK ? lend(self, conn) : self->pool->refuse(error);
}

PyObject *start(Wait *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  if (count < 2) {
    return PyErr_Format(PyExc_TypeError, "start() takes a mailbox and a ticket first");
  }
  const uint64_t ticket = PyLong_AsUnsignedLongLong(values[1]);
  const std::shared_ptr<Tray> tray = PyErr_Occurred() == nullptr ? tray_of(values[0]) : nullptr;
  Request request{.fields = plain_request(self->site)};
  if (!tray || !request.read(*self->pool, {values + 2, count - 2, keywords})) {
    return nullptr;
  }
  forebay_wait handle = 0;
  forebay_error *error = nullptr;
  const auto join_queue = [&] {
    return forebay_wait_start(self->pool->handle, &request.fields, deliver,
                              new Notice{tray, ticket}, drop_notice, &handle, &error);
  };
  const Borrower borrower;
  // Only a principal's callback can make it slow, and the loop must not queue for the GIL.
  if ((request.fields.principal == nullptr ? join_queue() : without_gil(join_queue)) !=
      FOREBAY_OK) {
    return self->pool->refuse(error);
  }
  self->handle = handle;
  if (self->cancelled) {
    leave_queue(self);
  }
  Py_RETURN_NONE;
}

// With the GIL let go if `Slow`, since there may be labels to set up, or a decision log to open.
template <bool Slow> PyObject *finish(Wait *self, PyObject * /*unused*/) {
  forebay_conn conn = 0;
  forebay_error *error = nullptr;
  const auto collect = [&, handle = std::exchange(self->handle, 0)] {
    return forebay_wait_finish(handle, FOREBAY_FOREVER, &conn, &error);
  };
  const Borrower borrower;
  const int32_t status = Slow ? without_gil(collect) : collect();
  return status == FOREBAY_OK ? lend(self, conn) : self->pool->refuse(error);
}

PyObject *cancel(Wait *self, PyObject * /*unused*/) {
  leave_queue(self);
  Py_RETURN_NONE;
}

PyMethodDef methods[] = {
    {"attempt", method(attempt), kFastCall,
     "attempt($self, /, timeout=None, **request)\n--\n\nBorrows if that needs no wait."},
    {"start", method(start), kFastCall,
     "start($self, mailbox, ticket, /, timeout=None, **request)\n--\n\n"
     "Joins the queue. The ticket is posted once there is an outcome."},
    {"finish", method(finish<false>), METH_NOARGS,
     "finish($self, /)\n--\n\nGives the outcome, once the ticket has come."},
    {"finish_slowly", method(finish<true>), METH_NOARGS,
     "finish_slowly($self, /)\n--\n\nThe same with labels, or in a transaction; it may block."},
    {"cancel", method(cancel), METH_NOARGS,
     "cancel($self, /)\n--\n\nLeaves the queue, and passes on what it was given, if anything."},
    {}};

PyType_Slot slots[] = {
    {Py_tp_new, slot(make)}, {Py_tp_dealloc, slot(destroy)}, {Py_tp_methods, methods}, {}};

} // namespace

bool add_wait_type(PyObject *module) {
  return add_type(module, {"forebay._native.Wait", sizeof(Wait), 0, kFinalType, slots}) != nullptr;
}

} // namespace forebay::python
