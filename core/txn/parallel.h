#pragma once

#include "pool/time.h"

#include <cstddef>
#include <functional>

namespace forebay::txn {

// Runs `step` for each index at once, on this thread and on workers, and waits for all. It must not
// throw. Workers join in only after `delay`, so steps that are quicker run one after the other.
void in_parallel(size_t count, const std::function<void(size_t)> &step, Duration delay = {});

// Runs `work`, which must not throw, on a worker. False if it is still running at `limit`, so it
// must own all that it touches.
bool run_until(Time limit, std::function<void()> work);

} // namespace forebay::txn
