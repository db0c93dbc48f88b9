#pragma once

#include "cpython.h"
#include "objects/interrupt.h"

#include <forebay.h>

namespace forebay::python {

// A borrow. The GIL guards every field; the library copes with calls that race on the handle.
struct Connection {
  PyObject base;
  forebay_conn handle; // 0 once returned
  PyObject *pool;      // kept alive until then
  bool used;           // if not, the return cannot block
  int calls;           // running now, on any thread
  PyObject *dropped;   // null, or a list of library cursors to close after those calls

  // Raises unless the borrow lasts.
  bool check() const;
  // Runs a call that may reach the server. It must have its own copy of `handle`.
  bool run(Py_hash_t kind, LibraryCall call);
  // Closes a library cursor, without queueing behind another thread's statement.
  void drop(forebay_cursor cursor);
};

bool add_connection_type(PyObject *module);

// Returns the borrow if it fails.
PyObject *make_connection(PyObject *pool, forebay_conn handle);

} // namespace forebay::python
