#pragma once

#include "objects/cursor_state.h"

namespace forebay::python::cursors {

PyObject *execute(Cursor *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords);
PyObject *executemany(Cursor *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords);
// Takes the function's number, and then its arguments.
PyObject *catalog(Cursor *self, PyObject *const *values, Py_ssize_t count);

} // namespace forebay::python::cursors
