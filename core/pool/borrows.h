#pragma once

// For those who act on a borrow through its handle.

#include "pool/error.h"
#include "pool/slot.h"

#include <thread>

namespace forebay::pool {

// Contention on one borrow is rare, so it is met by polling, and the word needs no list of
// sleepers.
inline void pause() { std::this_thread::sleep_for(std::chrono::microseconds(200)); }

inline void require_borrow(uint64_t word, uint64_t handle) {
  if (!is_borrow(word, handle)) {
    throw Error(FOREBAY_STALE_HANDLE,
                (handle & kTagBits) == kBorrowTag
                    ? "this connection is no longer borrowed: it was returned, taken back by "
                      "`abandon_timeout`, or borrowed before a fork; acquire another"
                    : "not a connection's handle");
  }
}

} // namespace forebay::pool
