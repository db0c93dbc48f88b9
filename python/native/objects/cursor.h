#pragma once

#include "cpython.h"

namespace forebay::python {

struct Borrow;

bool add_cursor_type(PyObject *module);

PyObject *make_cursor(Borrow *connection);

// `cursor.execute(...)`.
PyObject *execute_on(PyObject *cursor, PyObject *const *values, Py_ssize_t count,
                     PyObject *keywords);

} // namespace forebay::python
