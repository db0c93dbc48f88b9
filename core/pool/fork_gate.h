#pragma once

#include <atomic>

namespace forebay::pool {

// Set while a thread is about to fork. A driver call that began now could leave one of the driver
// manager's locks held for ever in the child.
[[gnu::visibility("hidden")]] inline constinit std::atomic<bool> forking{false};

inline bool fork_is_near() { return forking.load(); }

} // namespace forebay::pool
