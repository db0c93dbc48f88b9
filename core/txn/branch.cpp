#include "txn/branch.h"

#include "pool/share.h"
#include "txn/alarms.h"
#include "txn/parallel.h"

namespace forebay::txn {

pool::Participant &participant_of(const pool::Call &call) {
  pool::Participant *participant = call.resource().participant();
  if (participant == nullptr) {
    throw Error(FOREBAY_NOT_SUPPORTED, "it has no `commit` and `rollback` callbacks; add them, or "
                                       "set `transactions` to none");
  }
  return *participant;
}

std::optional<Duration> time_left(Time deadline) {
  if (deadline == kNever) {
    return std::nullopt;
  }
  const Duration left = deadline - now();
  return left > Duration::zero() ? left : throw pool::out_of_time();
}

bool finish_prepared(uint64_t borrow, const std::string &xid, bool commit, Time deadline) {
  pool::Call call(borrow);
  call.arm_for_cleanup(
      deadline == kNever ? kForever : std::max<Duration>(deadline - now(), kLeastForSecondPhase));
  return participant_of(call).finish(call, xid, commit);
}

void release(uint64_t borrow, bool discard) {
  try {
    pool::give_back(borrow, discard);
  } catch (const std::exception &) { // a timeout has ended it
  }
}

void release_all(std::span<const Branch> branches) {
  if (branches.size() > 1) {
    in_parallel(branches.size(),
                [&](size_t index) { release(branches[index].borrow, branches[index].discard); });
  } else if (!branches.empty()) {
    release(branches.front().borrow, branches.front().discard);
  }
}

void release_all(std::span<const Branch> branches, Time deadline) {
  if (deadline == kNever || branches.empty()) {
    return release_all(branches);
  }
  run_until(after(std::max(deadline, now()), kLongestOverrun),
            [own = std::vector(branches.begin(), branches.end())] { release_all(own); });
}

} // namespace forebay::txn
