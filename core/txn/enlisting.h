#pragma once

namespace forebay::txn {

// How a pool's borrows take part in a transaction: the option `transactions`.
enum class Enlisting { none, local, xa };

} // namespace forebay::txn
