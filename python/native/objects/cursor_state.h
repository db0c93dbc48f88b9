#pragma once

#include "objects/borrow.h"
#include "objects/errors.h"
#include "objects/result_extras.h"

namespace forebay::python::cursors {

struct Cursor {
  PyObject base;
  Borrow *connection;
  forebay_result *block; // the last one stays, for its columns
  size_t next_row;       // in `block`
  PyObject *layout;      // null unless the last statement gave rows
  ResultExtras extras;
  Py_hash_t statement;
  int64_t rowcount;
  Py_ssize_t arraysize;
  bool fast_executemany; // this and `noscan` are only kept
  bool noscan;
  bool rows_as_dicts;
  bool closed;
  bool cancelled; // for `executemany`, which may be between two calls of the library
  bool busy;      // a method is running, and it alone may touch the rows
};

void drop_result(Cursor *self);
// Makes the result that starts with `block` the current one.
bool start_result(Cursor *self, bool lowercase = false);
// Moves to the text's next result, or past its last.
bool advance(Cursor *self);

inline bool check(const Cursor *self) {
  if (self->closed) {
    fail(FOREBAY_STALE_HANDLE, "24000", "the cursor is closed");
    return false;
  }
  return self->connection->check();
}

// Runs `body` with the cursor to itself: the GIL is not enough, as it is let go on the way. After a
// failure the result is gone, so that no later fetch can pass off a part of it as the whole.
template <typename Body> PyObject *exclusively(Cursor *self, Body body) {
  if (!check(self)) {
    return nullptr;
  }
  if (self->busy) {
    return fail(FOREBAY_INVALID_ARGUMENT, "HY010",
                "the cursor is in the middle of another call; give each thread its own");
  }
  self->busy = true;
  PyObject *outcome = body();
  if (self->closed || (outcome == nullptr && PyErr_Occurred() != nullptr)) {
    drop_result(self);
  }
  self->busy = false;
  return outcome;
}

} // namespace forebay::python::cursors
