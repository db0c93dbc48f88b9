#pragma once

#include "cpython.h"

#include <forebay.h>

namespace forebay::python {

struct Borrow;

bool add_arrow_type(PyObject *module);

// An ArrowResult of `block` from `first_row` on, and of the rest of its cursor.
PyObject *fetch_arrow(Borrow *connection, Py_hash_t kind, const forebay_result *block,
                      size_t first_row);

} // namespace forebay::python
