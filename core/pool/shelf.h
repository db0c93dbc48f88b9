#pragma once

#include "pool/groups.h"

namespace forebay::pool {

// Finds idle members, though fast borrows and returns tell it nothing.
//
// Every idle member is listed, and a listed one may have been lent since. A search that meets a
// lent one sets its kSlow and strikes it off; the return then comes through the pool, which lists
// it again. So a search passes each lent member once, whatever the size of the pool, and a search
// that finds nothing has made sure that the pool hears of the next return.
class Shelf {
public:
  // One that was just in use is lent first and given up last, so that spare ones stay idle.
  void list(Member &member, bool just_used);
  void unlist(Member &member);
  void note_borrow(Member &member);
  bool empty() const { return by_use_.front() == nullptr; }

  // These give a member that is `resting`, or null.
  Member *first_idle(Group &group) { return idle_from(group.listed.front()); }
  Member *next_idle(const Member &member) { return idle_from(Group::Listed::after(member)); }
  Member *least_recently_used();
  Member *least_recently_used(const Identity &identity);

  // Sets kSlow. True if the member is idle, and so now `resting`.
  bool hold(Member &member);

private:
  Member *idle_from(Member *member);

  Chain<Member, &Member::in_order_of_use> by_use_;
};

} // namespace forebay::pool
