#pragma once

#include "pool/groups.h"

#include <map>

namespace forebay::pool {

// Finds idle members, though fast borrows and returns tell it nothing.
//
// Every idle member is listed, and a listed one may have been lent since. A search that meets a
// lent one sets its kSlow and strikes it off; the return then comes through the pool, which lists
// it again. So a search passes each lent member once, whatever the size of the pool, and a search
// that finds nothing has made sure that the pool hears of the next return.
class Shelf {
public:
  void list(Member &member);
  void unlist(Member &member);
  void note_borrow(Member &member) { member.last_lent = ++borrows_; }
  bool empty() const { return by_use_.empty(); }

  // These give a member that is `resting`, or null.
  Member *lowest_idle(Group &group);
  Member *least_recently_used();
  Member *least_recently_used(const Identity &identity);

  // Sets kSlow. True if the member is idle, and so now `resting`.
  bool hold(Member &member);

private:
  void rank(Member &member);

  uint64_t borrows_ = 0;
  std::map<uint64_t, Member *> by_use_; // re-sorted only when someone asks
};

} // namespace forebay::pool
