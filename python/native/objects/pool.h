#pragma once

#include "cpython.h"
#include "objects/arguments.h"
#include "objects/callbacks.h"
#include "objects/labels.h"
#include "objects/transaction.h"

namespace forebay::python {

// The base of forebay.Pool and forebay.ObjectPool: it has the handle, and lends.
struct Pool {
  PyObject base;
  forebay_pool handle;
  Holds holds;
  bool owned;     // it closes with this object
  Anchor *anchor; // null until it has callbacks

  // A share of the anchor, for the library to release. `callbacks` is always the same object.
  Anchor *share(PyObject *callbacks);
  // Raises `error`, unless a callback or a signal handler has raised.
  PyObject *refuse(forebay_error *error);
};

inline forebay_request plain_request(uint64_t site) {
  return {.struct_size = sizeof(forebay_request),
          .timeout_ms = FOREBAY_POOL_DEFAULT,
          .site = site,
          .transaction = current_transaction(),
          .shareable = 1};
}

// The arguments of `acquire`, which must outlast it.
struct Request {
  forebay_request fields;
  Labels labels;
  PyObject *info = nullptr;

  bool read(const Pool &pool, const Arguments &arguments);
};

bool add_pool_type(PyObject *module);

// Null, with a TypeError, if `object` is no pool.
Pool *as_pool(PyObject *object);

} // namespace forebay::python
