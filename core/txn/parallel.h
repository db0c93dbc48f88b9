#pragma once

#include <cstddef>
#include <functional>

namespace forebay::txn {

// Runs `step` for each index at once, on this thread and on workers, and waits for all. It must not
// throw.
void in_parallel(size_t count, const std::function<void(size_t)> &step);

} // namespace forebay::txn
