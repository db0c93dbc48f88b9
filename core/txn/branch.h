#pragma once

#include "pool/call.h"
#include "pool/participant.h"

#include <span>

namespace forebay::txn {

// Where a borrow came from, as a transaction knows it.
struct Origin {
  uint64_t key = 0;
  std::string (*name_of)(uint64_t key) = nullptr; // only messages need the name
  std::optional<pool::Login> login;               // a request's own, noted at prepare for recovery

  // "pool 'orders'".
  std::string describe() const { return name_of(key); }
};

// One borrow's part in a transaction.
struct Branch {
  uint64_t borrow = 0;
  Origin origin;
  std::string xid;      // empty for a local branch
  bool discard = false; // a borrower may still have its hands on the resource
};

// Throws FOREBAY_NOT_SUPPORTED if the resource has no transactions.
pool::Participant &participant_of(const pool::Call &call);

// A call's timeout, for a transaction's deadline. With none it is the pool's `query_timeout`.
std::optional<Duration> time_left(Time deadline);

// The second phase of a healthy server is not cut short, however late it starts.
inline constexpr Duration kLeastForSecondPhase = std::chrono::milliseconds(50);

// Bounded by `validation_timeout`, and by the deadline if that is nearer.
bool finish_prepared(uint64_t borrow, const std::string &xid, bool commit, Time deadline);

// These end borrows, which rolls back each branch that is not prepared. Neither throws.
void release(uint64_t borrow, bool discard = false);
void release_all(std::span<const Branch> branches);

// A frozen server's call is severed 45 ms past the deadline, and only then may a second phase or a
// rollback start. The caller waits for that until this long past the deadline.
inline constexpr Duration kLongestOverrun = std::chrono::milliseconds(60);

// Leaves to a worker what a frozen server would make late.
void release_all(std::span<const Branch> branches, Time deadline);

} // namespace forebay::txn
