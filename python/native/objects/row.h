#pragma once

#include "cpython.h"

#include <forebay.h>

namespace forebay::python {

bool add_row_type(PyObject *module);

// What the rows of a result share: the description, and each column's position by name.
PyObject *layout_of(const forebay_result &result);
// Borrowed.
PyObject *description_of(PyObject *layout);

PyObject *make_row(PyObject *layout, const forebay_result &result, size_t index);

} // namespace forebay::python
