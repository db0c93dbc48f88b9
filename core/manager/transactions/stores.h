#pragma once

#include "txn/recovery.h"

namespace forebay::manager {

// The open pools whose `transactions` is xa.
std::vector<txn::Store> xa_stores();

} // namespace forebay::manager
