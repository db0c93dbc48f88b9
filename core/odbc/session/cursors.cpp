#include "odbc/session/cursors.h"

#include "pool/error.h"
#include "pool/share.h"

#include <atomic>

namespace forebay::odbc {

forebay_cursor Cursors::open(Cursor cursor) {
  static std::atomic<forebay_cursor> last{0};
  const forebay_cursor number = last.fetch_add(1, std::memory_order_relaxed) + 1;
  open_.emplace(number, std::move(cursor));
  return number;
}

Cursors::Cursor &Cursors::at(forebay_cursor number) {
  const auto found = open_.find(number);
  if (found == open_.end()) {
    throw Error(FOREBAY_STALE_HANDLE, "the cursor has ended, or is not one of this borrow's",
                "24000");
  }
  return found->second;
}

void Cursors::note_share(forebay_cursor number, uint64_t share) {
  at(number).share = share;
  if (open_.size() > sweep_at_) {
    std::erase_if(open_, [&](const auto &entry) {
      return entry.first != number && !pool::share_lasts(entry.second.share);
    });
    sweep_at_ = 2 * open_.size();
  }
}

void Cursors::close(forebay_cursor number) {
  at(number);
  open_.erase(number);
}

} // namespace forebay::odbc
