#pragma once

#include "cpython.h"

#include <forebay.h>

namespace forebay::python {

bool add_row_type(PyObject *module);

// What the rows of a result share: the description, and each column's position by name.
PyObject *layout_of(const forebay_result &result);
PyObject *make_layout(PyObject *description);
// Borrowed.
PyObject *description_of(PyObject *layout);

PyObject *make_row(PyObject *layout, const forebay_result &result, size_t index);
// `converters` has a function or None for each column. Text goes to a function as bytes.
PyObject *make_converted_row(PyObject *layout, const forebay_result &result, size_t index,
                             PyObject *converters);
PyObject *dict_of_row(PyObject *row);

} // namespace forebay::python
