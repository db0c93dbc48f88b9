#include "objects/lease.h"

#include "objects/connection.h"
#include "objects/errors.h"

namespace forebay::python {
namespace {

PyTypeObject *lease_type = nullptr;

PyObject *lend(Borrow *self, void * /*unused*/) { return object_of(self); }

PyObject *enter(Borrow *self, PyObject * /*unused*/) {
  Ref object(object_of(self));
  return object && self->enter_block() ? object.release() : nullptr;
}

PyObject *leave(Borrow *self, PyObject *const *exception, Py_ssize_t count) {
  self->end();
  return none_if(self->transaction == 0 || self->leave_block(failed(exception, count)));
}

} // namespace

bool add_lease_type(PyObject *module) {
  lease_type = add_borrow_type(
      module, "forebay.Lease", "A borrowed object, from `ObjectPool.acquire`.",
      {{"__enter__", method(enter), METH_NOARGS, "__enter__($self, /)\n--\n\nGives the object."},
       {"__exit__", method(leave), METH_FASTCALL,
        "__exit__($self, /, *exception)\n--\n\nReturns the object to its pool."},
       generic_alias()},
      {{"object", get_with(lend), nullptr, "The object. Use it only while the lease lasts."}});
  return lease_type != nullptr;
}

Borrow *make_lease(PyObject *pool, forebay_conn handle, bool opaque) {
  Borrow *self = make_borrow(lease_type, pool, handle);
  if (self != nullptr) {
    self->opaque = opaque;
  }
  return self;
}

PyObject *object_of(Borrow *lease) {
  void *resource = nullptr;
  const auto read = [&](forebay_error **error) {
    return forebay_conn_resource(lease->handle, &resource, error);
  };
  if (!lease->check() || !checked(read)) {
    return nullptr;
  }
  // Even if the lease has just been taken back, the object cannot be destroyed without the GIL.
  return lease->opaque ? PyLong_FromVoidPtr(resource)
                       : Py_NewRef(static_cast<PyObject *>(resource));
}

} // namespace forebay::python
