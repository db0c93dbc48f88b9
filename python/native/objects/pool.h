#pragma once

#include "cpython.h"

namespace forebay::python {

// The base of forebay.Pool: it owns the handle, and lends.
bool add_pool_type(PyObject *module);

} // namespace forebay::python
