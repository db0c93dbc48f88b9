#pragma once

#include "objects/borrow.h"

namespace forebay::python {

bool add_lease_type(PyObject *module);

Borrow *make_lease(PyObject *pool, forebay_conn handle, bool opaque);

// The pooled object; or, if it is a C adapter's, its address.
PyObject *object_of(Borrow *lease);

} // namespace forebay::python
