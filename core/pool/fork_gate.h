#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

namespace forebay::pool {

// Set while a thread is about to fork. A driver call that began now could leave one of the driver
// manager's locks held for ever in the child.
[[gnu::visibility("hidden")]] inline constinit std::atomic<bool> forking{false};

inline bool fork_is_near() { return forking.load(); }

// Sleeps in the kernel, where `await_drivers` sees it, until `forking` is cleared and notified.
inline void wait_out_fork() {
  if (fork_is_near()) [[unlikely]] {
    forking.wait(true);
  }
}

// One that is in a borrower's call, or a worker's job.
struct BusyThread {
  uint32_t id;
  bool is_loading = false; // a driver, all of which happens under the driver manager's lock
};

// Before a fork, with new calls and jobs held back: waits until the busy threads have ended or are
// all asleep. One that sleeps is waiting for a server or a flush, and holds no lock that the child
// needs. One that is waiting for a core may, however long ago it began. Any other thread that is
// awake gets a moment too.
void await_drivers(const std::function<std::vector<BusyThread>()> &busy_threads);

} // namespace forebay::pool
