#pragma once

// A borrow in steps, for an event loop: no step waits for a connection.

#include "cpython.h"

namespace forebay::python {

bool add_wait_type(PyObject *module);

} // namespace forebay::python
