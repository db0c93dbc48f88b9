#pragma once

#include "objects/cursor_state.h"

namespace forebay::python::cursors {

// Null, with no exception, after the last row.
PyObject *next(Cursor *self);
PyObject *fetchone(Cursor *self, PyObject *unused);
PyObject *fetchall(Cursor *self, PyObject *unused);
PyObject *fetchval(Cursor *self, PyObject *unused);
PyObject *fetch_columns(Cursor *self, PyObject *unused);
PyObject *nextset(Cursor *self, PyObject *unused);
PyObject *fetchmany(Cursor *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords);
PyObject *holds(Cursor *self, PyObject *rows);

int set_arraysize(Cursor *self, PyObject *value, void *unused);

} // namespace forebay::python::cursors
