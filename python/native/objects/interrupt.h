#pragma once

// Ctrl-C. Python runs signal handlers on its main thread only, and only between calls like ours.

#include "cpython.h"

#include <forebay.h>

namespace forebay::python {

bool prepare_interrupts();

// How long a wait on this thread may block before it must let signal handlers run.
int64_t patience_ms();

// A view of a callable that makes one call of the library.
class LibraryCall {
public:
  template <typename Call>
  LibraryCall(const Call &call) // NOLINT(*-explicit-*)
      : call_(&call), invoke_([](const void *erased, forebay_error **error) -> int32_t {
          return (*static_cast<const Call *>(erased))(error);
        }) {}

  int32_t operator()(forebay_error **error) const { return invoke_(call_, error); }

private:
  const void *call_;
  int32_t (*invoke_)(const void *, forebay_error **);
};

// Runs `call` without the GIL, and raises its failure. A SIGINT whose handler raises cancels it.
// Calls of the same `kind`, such as runs of one statement, are taken to last about as long.
// False does not mean that `call` never ran, or that it failed.
bool run_interruptibly(forebay_conn conn, Py_hash_t kind, LibraryCall call);

} // namespace forebay::python
