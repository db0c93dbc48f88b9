#pragma once

#include "cpython.h"
#include "objects/callbacks.h"

namespace forebay::python {

// The base of forebay.Pool and forebay.ObjectPool: it has the handle, and lends.
struct Pool {
  PyObject base;
  forebay_pool handle;
  Holds holds;
  bool owned;     // it closes with this object
  Anchor *anchor; // null until it has callbacks

  // A share of the anchor, for the library to release. `callbacks` is always the same object.
  Anchor *share(PyObject *callbacks);
};

bool add_pool_type(PyObject *module);

// Null, with a TypeError, if `object` is no pool.
Pool *as_pool(PyObject *object);

} // namespace forebay::python
