#pragma once

#include "pool/groups.h"

#include <condition_variable>
#include <functional>
#include <map>

namespace forebay::pool {

// One borrower's place in the queue, guarded by its pool's lock.
struct Wait {
  Holder holder;
  Time since{};
  Time deadline = kNever;
  std::function<void()> on_done;
  std::shared_ptr<void> info;

  // One step, under the lock, sets one of these and takes it off the queue. That step decides
  // every race between a hand-off, a timeout and a cancel.
  uint64_t handle = 0;
  std::optional<Error> error;
  bool done() const { return group == nullptr; }

  std::condition_variable changed;
  int sleepers = 0;
  bool nudged = false; // woken to compete for an idle slot

  Group *group = nullptr;
  uint64_t ticket = 0;
  std::list<std::shared_ptr<Wait>>::iterator in_group;
  std::multimap<Time, Wait *>::iterator in_deadlines;
};

// Waiters, in order of arrival within each group, and groups in the order of their oldest waiters.
class WaitQueue {
public:
  size_t size() const { return deadlines_.size(); }
  bool empty() const { return deadlines_.empty(); }

  void push(Group &group, const std::shared_ptr<Wait> &wait);
  std::shared_ptr<Wait> remove(Wait &wait);
  void move_deadline(Wait &wait, Time deadline);

  // The oldest waiter that is first in its group and came after `ticket`, or null.
  Wait *head_after(uint64_t ticket) const;
  Wait *oldest() const { return head_after(0); }
  Wait *next_to_expire() const { return empty() ? nullptr : deadlines_.begin()->second; }

private:
  uint64_t tickets_ = 0;
  std::map<uint64_t, Wait *> heads_;
  std::multimap<Time, Wait *> deadlines_;
};

} // namespace forebay::pool
