#pragma once

#include "odbc/link/statement_cache.h"
#include "pool/time.h"

#include <optional>
#include <unordered_map>

namespace forebay::odbc {

// The statements of one borrow that have rows left. A cursor's number is never used again in the
// process, so one from another borrow is never mistaken for these.
class Cursors {
public:
  struct Cursor {
    StatementCache::Lease lease;
    std::optional<Duration> timeout; // for each fetch; empty means the pool's
    uint64_t share = 0;
  };

  forebay_cursor open(Cursor cursor);
  // These two throw FOREBAY_STALE_HANDLE.
  Cursor &at(forebay_cursor number);
  void close(forebay_cursor number);

  // The cursor is that share's. A long transaction must not gather those of shares that have ended.
  void note_share(forebay_cursor number, uint64_t share);
  bool empty() const { return open_.empty(); }
  void close_all() {
    if (!empty()) {
      open_.clear();
    }
  }

private:
  std::unordered_map<forebay_cursor, Cursor> open_;
  size_t sweep_at_ = 0;
};

} // namespace forebay::odbc
