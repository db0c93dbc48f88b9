#pragma once

// Borrowing inside a transaction scope.

#include "manager/borrowing.h"
#include "txn/claim.h"

namespace forebay::manager {

struct Scoping {
  uint64_t scope = 0;
  bool shareable = true;
};

// False if the borrow is an ordinary one: it has no scope, or the pool is never enlisted. Else it
// makes the `claim`.
bool make_claim(std::optional<txn::Claim> &claim, uint64_t pool, const pool::Request &request,
                Scoping scoping);

// Gives a share. Without `may_wait`, gives 0 where it would have to.
uint64_t borrow_claimed(txn::Claim &claim, uint64_t pool, const pool::Request &request,
                        bool may_wait);

// For a borrow from an implicit pool, which is no longer the caller's.
uint64_t enlist_connected(uint64_t borrow, Scoping scoping);

} // namespace forebay::manager
