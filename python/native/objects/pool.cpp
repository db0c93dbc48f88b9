#include "objects/pool.h"

#include "gil.h"
#include "objects/connection.h"
#include "objects/errors.h"
#include "objects/lease.h"
#include "objects/site.h"

#include <structmember.h>

#include <array>

namespace forebay::python {
namespace {

PyTypeObject *pool_type = nullptr;

// Keeps its place in the queue while signal handlers run.
int32_t wait_in_line(forebay_pool pool, const forebay_request &request, forebay_conn &conn,
                     forebay_error **error) {
  const int64_t patience = patience_ms();
  if (patience == FOREBAY_FOREVER) {
    return without_gil([&] { return forebay_acquire(pool, &request, &conn, error); });
  }
  forebay_wait wait = 0;
  const auto go_on = [&] {
    const int32_t status =
        wait != 0 ? FOREBAY_OK
                  : forebay_wait_start(pool, &request, nullptr, nullptr, nullptr, &wait, error);
    return status == FOREBAY_OK ? forebay_wait_finish(wait, patience, &conn, error) : status;
  };
  for (;;) {
    const int32_t status = without_gil(go_on);
    if (status != FOREBAY_WOULD_BLOCK) {
      return status;
    }
    if (PyErr_CheckSignals() != 0) {
      forebay_wait_cancel(wait, nullptr);
      return FOREBAY_CANCELLED;
    }
  }
}

PyObject *borrow(Pool *self, forebay_request &request, PyObject *info) {
  forebay_conn conn = 0;
  forebay_error *error = nullptr;
  int32_t status = FOREBAY_WOULD_BLOCK;
  // A try that fails would have the principal mapped twice, and use up the reference to `info`.
  if (info == nullptr && (request.principal == nullptr || self->anchor == nullptr)) {
    status = forebay_try_acquire(self->handle, &request, &conn, &error);
  }
  if (status == FOREBAY_WOULD_BLOCK) {
    if (info != nullptr) {
      attach_info(request, info);
    }
    const Borrower borrower;
    status = wait_in_line(self->handle, request, conn, &error);
  }
  if (status != FOREBAY_OK) {
    return self->refuse(error);
  }
  Borrow *lent = self->holds == Holds::connections
                     ? make_connection(as_object(self), conn)
                     : make_lease(as_object(self), conn, self->holds == Holds::addresses);
  return as_object(request.transaction != 0 ? with_its_transaction(lent) : lent);
}

[[gnu::noinline]] PyObject *borrow_as_asked(Pool *self, const Arguments &arguments, uint64_t site) {
  Request request{.fields = plain_request(site)};
  return request.read(*self, arguments) ? borrow(self, request.fields, request.info) : nullptr;
}

PyObject *acquire(Pool *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  if (count != 0 || keywords != nullptr) {
    return borrow_as_asked(self, {values, count, keywords}, calling_site());
  }
  forebay_request request = plain_request(calling_site());
  return borrow(self, request, nullptr);
}

PyObject *acquire_for_caller(Pool *self, PyObject *const *values, Py_ssize_t count,
                             PyObject *keywords) {
  return borrow_as_asked(self, {values, count, keywords}, outer_site());
}

void let_go(Pool *self) {
  if (self->owned) {
    forebay_pool_close(self->handle, 0, nullptr);
  }
  if (Anchor *anchor = std::exchange(self->anchor, nullptr)) {
    release_anchor(anchor);
  }
}

// The library needs the callbacks until the last object is destroyed. Once the pool no longer
// reports them, the collector finds them in use after all, and leaves them whole.
void finalize(Pool *self) {
  if (self->anchor != nullptr) {
    let_go(self);
  }
}

int traverse(Pool *self, visitproc visit, void *arg) {
  Py_VISIT(Py_TYPE(self));
  if (self->owned && self->anchor != nullptr && PyObject_GC_IsFinalized(as_object(self)) == 0) {
    Py_VISIT(self->anchor->callbacks);
  }
  return 0;
}

void destroy(Pool *self) {
  PyObject_GC_UnTrack(self);
  let_go(self);
  free_object(as_object(self));
}

PyMethodDef methods[] = {
    {"acquire", method(acquire), kFastCall,
     "acquire($self, /, timeout=None, *, user=None, password=None, principal=None, labels=None, "
     "info=None, shareable=True)\n--\n\n"
     "Borrows. A timeout of 0 does not wait, -1 waits for ever, and None is the pool's `timeout`."},
    {"_acquire_for_caller", method(acquire_for_caller), kFastCall,
     "_acquire_for_caller($self, /, timeout=None, **request)\n--\n\n"},
    generic_alias(),
    {}};

PyMemberDef members[] = {{"_handle", T_ULONGLONG, offsetof(Pool, handle), 0, nullptr},
                         {"_holds", T_UBYTE, offsetof(Pool, holds), 0, nullptr},
                         {"_owned", T_BOOL, offsetof(Pool, owned), 0, nullptr},
                         {}};

PyType_Slot slots[] = {{Py_tp_dealloc, slot(destroy)},   {Py_tp_finalize, slot(finalize)},
                       {Py_tp_traverse, slot(traverse)}, {Py_tp_methods, methods},
                       {Py_tp_members, members},         {}};

} // namespace

Anchor *Pool::share(PyObject *callbacks) {
  if (anchor == nullptr) {
    anchor = new Anchor{Py_NewRef(callbacks), holds, 1};
  }
  ++anchor->owners;
  return anchor;
}

PyObject *Pool::refuse(forebay_error *error) {
  if (PyErr_Occurred() != nullptr) {
    forebay_error_free(error);
    return nullptr;
  }
  fail(error);
  if (holds != Holds::objects) {
    return nullptr;
  }
  const Ref plain(take_exception());
  const Ref explained(PyObject_CallMethod(as_object(this), "_explained", "(O)", plain.get()));
  if (explained) {
    PyErr_SetObject(as_object(Py_TYPE(explained.get())), explained.get());
  }
  return nullptr;
}

bool Request::read(const Pool &pool, const Arguments &arguments) {
  static constexpr std::array kNames{"timeout", "user", "password", "principal",
                                     "labels",  "info", "shareable"};
  std::array<PyObject *, kNames.size()> given{};
  if (!arguments.read("acquire", kNames, 1, given)) {
    return false;
  }
  const auto [timeout, user, password, principal, wanted, extra, shareable] = given;
  info = is_given(extra) ? extra : nullptr;
  if (info != nullptr && pool.holds != Holds::objects) {
    PyErr_SetString(PyExc_TypeError, "info is only for an ObjectPool that was made in Python");
    return false;
  }
  if (!read_timeout(timeout, fields.timeout_ms) ||
      (is_given(user) && !read_text(user, "user", fields.user)) ||
      (is_given(password) && !read_text(password, "password", fields.password)) ||
      (is_given(principal) && !read_text(principal, "principal", fields.principal)) ||
      !labels.read(wanted, Labels::Use::request)) {
    return false;
  }
  fields.shareable = is_given(shareable) ? PyObject_IsTrue(shareable) : 1;
  fields.labels = labels.data();
  fields.label_count = labels.size();
  return fields.shareable >= 0;
}

bool add_pool_type(PyObject *module) {
  pool_type = add_type(module, {"forebay._native.PoolBase", sizeof(Pool), 0,
                                kFinalType | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots});
  return pool_type != nullptr;
}

Pool *as_pool(PyObject *object) {
  if (PyObject_TypeCheck(object, pool_type) == 0) {
    PyErr_SetString(PyExc_TypeError, "not a pool");
    return nullptr;
  }
  return reinterpret_cast<Pool *>(object);
}

} // namespace forebay::python
