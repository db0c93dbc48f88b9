#pragma once

// Lets the library call a pool's `Callbacks` object, of forebay._callbacks.

#include "cpython.h"

#include <forebay.h>

#include <cstdint>

namespace forebay::python {

// What a pool holds. The numbers are those of forebay._pool.Holds.
enum class Holds : uint8_t { connections, objects, addresses };

// The one reference to a `Callbacks`, which the pool's object and the library share. That the count
// is kept here lets the pool show the garbage collector a cycle that runs through its callbacks.
struct Anchor {
  PyObject *callbacks;
  Holds holds;
  int owners; // guarded by the GIL
};

// Gives up one owner's share, on any thread.
void release_anchor(void *anchor);

// While one of these lasts, a callback that fails on this thread leaves its exception set.
class Borrower {
public:
  Borrower();
  Borrower(const Borrower &) = delete;
  Borrower &operator=(const Borrower &) = delete;
  ~Borrower();

private:
  bool outer_;
};

// Each of these takes an Anchor as its context.
int32_t map_principal(void *anchor, const char *principal, forebay_login *login,
                      forebay_error **error);
int32_t set_up_labels(void *anchor, forebay_conn conn, const forebay_label *unmatched, size_t count,
                      forebay_error **error);
void tell_of_node(void *anchor, const char *address, int32_t state, const char *reason);
// With those callbacks that the anchor's object has.
forebay_adapter adapter_for(Anchor *anchor);

// Gives `request` a reference to `info`, which the next call of the library takes over.
void attach_info(forebay_request &request, PyObject *info);

} // namespace forebay::python
