#pragma once

#include "cpython.h"

namespace forebay::python {

// Adds `connect`.
bool add_connect(PyObject *module);

} // namespace forebay::python
