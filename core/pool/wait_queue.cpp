#include "pool/wait_queue.h"

namespace forebay::pool {

void WaitQueue::push(Group &group, const std::shared_ptr<Wait> &wait) {
  wait->group = &group;
  wait->ticket = ++tickets_;
  if (group.waiters.empty()) {
    heads_.emplace(wait->ticket, wait.get());
  }
  wait->in_group = group.waiters.insert(group.waiters.end(), wait);
  wait->in_deadlines = deadlines_.emplace(wait->deadline, wait.get());
}

std::shared_ptr<Wait> WaitQueue::remove(Wait &wait) {
  auto &waiters = std::exchange(wait.group, nullptr)->waiters;
  std::shared_ptr<Wait> removed = std::move(*wait.in_group);
  waiters.erase(wait.in_group);
  deadlines_.erase(wait.in_deadlines);
  if (heads_.erase(wait.ticket) != 0 && !waiters.empty()) {
    heads_.emplace(waiters.front()->ticket, waiters.front().get());
  }
  return removed;
}

void WaitQueue::move_deadline(Wait &wait, Time deadline) {
  deadlines_.erase(wait.in_deadlines);
  wait.deadline = deadline;
  wait.in_deadlines = deadlines_.emplace(deadline, &wait);
}

Wait *WaitQueue::head_after(uint64_t ticket) const {
  const auto next = heads_.upper_bound(ticket);
  return next == heads_.end() ? nullptr : next->second;
}

} // namespace forebay::pool
