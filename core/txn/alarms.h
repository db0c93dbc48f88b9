#pragma once

#include "pool/time.h"

#include <cstdint>
#include <functional>
#include <utility>

namespace forebay::txn {

inline Time now() { return std::chrono::steady_clock::now(); }

using Alarm = std::pair<Time, uint64_t>;

// Runs `job` on a worker at that time, unless the process is exiting. A forked child has none of
// its parent's alarms.
Alarm set_alarm(Time when, std::function<void()> job);
// It may have gone off already.
void clear_alarm(const Alarm &alarm);

} // namespace forebay::txn
