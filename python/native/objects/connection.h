#pragma once

#include "objects/borrow.h"

namespace forebay::python {

bool add_connection_type(PyObject *module);

// With no `pool`, the connection has pyodbc's habits: `with` commits, and does not close.
Borrow *make_connection(PyObject *pool, forebay_conn handle);

// Commits, unless the connection is closed or in autocommit mode.
bool commit_as_pyodbc(Borrow *connection);

// Whether the arguments of `__exit__` tell of an exception.
inline bool failed(PyObject *const *exception, Py_ssize_t count) {
  return count != 0 && exception[0] != Py_None;
}

} // namespace forebay::python
