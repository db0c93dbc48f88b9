#pragma once

// A scope is a handle that began a transaction, or has joined one. 0 stands for no transaction.

#include "txn/transaction.h"

namespace forebay::txn {

// `propagation` is one of forebay.h's.
uint64_t begin_scope(uint64_t outer, int32_t propagation, Duration timeout);
// Ends the scope, whatever comes of it.
void end_scope(uint64_t scope, bool commit);
// Throws FOREBAY_STALE_HANDLE once the scope has ended.
std::shared_ptr<Transaction> transaction_of(uint64_t scope);

// A borrower's return. The connection stays with the transaction, which `discard` dooms.
void give_back_share(uint64_t share, bool discard);

} // namespace forebay::txn
