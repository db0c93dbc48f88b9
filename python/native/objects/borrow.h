#pragma once

// What a connection and a lease have in common.

#include "cpython.h"
#include "objects/interrupt.h"

#include <forebay.h>

#include <initializer_list>

namespace forebay::python {

// The GIL guards every field; the library copes with calls that race on the handle.
struct Borrow {
  PyObject base;
  forebay_conn handle;     // 0 once returned
  PyObject *pool;          // kept alive until then; null unless this came from `acquire`
  bool used;               // if not, the return cannot block
  bool opaque;             // its resource is a C adapter's, and no Python object
  bool halted;             // calls fail unstarted, so that a cancel also stops a series of them
  int calls;               // running now, on any thread
  PyObject *dropped;       // null, or a list of library cursors to close after those calls
  forebay_txn transaction; // that it was borrowed in, or 0
  forebay_txn block;       // the scope of its `with` there, so that half a block never commits
  // pyodbc's settings, which end with the borrow.
  bool unpooled;        // the connection is closed, not returned
  int64_t timeout_ms;   // for statements; 0 is the pool's
  PyObject *converters; // null, or a dict by SQL type
  PyObject *notes;      // null, or a dict of the settings that have no effect

  int64_t statement_timeout() const {
    return timeout_ms != 0 ? timeout_ms : int64_t{FOREBAY_POOL_DEFAULT};
  }
  // Raises unless the borrow lasts.
  bool check() const;
  // Runs a call that may reach the server. It must have its own copy of `handle`.
  bool run(Py_hash_t kind, LibraryCall call);
  // The same, for a call that returns the borrow. It is returned even if that call never starts.
  bool run_and_end(Py_hash_t kind, LibraryCall call);
  void end(decltype(forebay_release) *how = forebay_release);
  // Ends it, with the GIL held, if it has nothing to commit or to wait for.
  bool end_at_once();
  // The two ends of `with`, in a transaction.
  bool enter_block();
  bool leave_block(bool has_failed);
  // Closes a library cursor, without queueing behind another thread's statement.
  void drop(forebay_cursor cursor);
};

// Kinds for `run`, beside the hashes of statements.
enum : Py_hash_t {
  kCommit = 1,
  kRollback,
  kGetAutocommit,
  kSetAutocommit,
  kGetLabels,
  kSetLabels,
  kCatalog,
  kInfo,
  kSetAttribute
};

// Adds a type that has these members beside those of every borrow.
PyTypeObject *add_borrow_type(PyObject *module, const char *name, const char *doc,
                              std::initializer_list<PyMethodDef> methods,
                              std::initializer_list<PyGetSetDef> properties);

// Returns the borrow if it fails.
Borrow *make_borrow(PyTypeObject *type, PyObject *pool, forebay_conn handle);

// For a new borrow, which may be null, whose request named a scope.
inline Borrow *with_its_transaction(Borrow *borrow) {
  if (borrow != nullptr) {
    forebay_conn_txn(borrow->handle, &borrow->transaction, nullptr);
  }
  return borrow;
}

} // namespace forebay::python
