// How long a fork waits for threads that are in a driver.

#include "pool/fork_gate.h"
#include "pool/slot.h"
#include "rig.h"

#include <future>
#include <thread>

namespace forebay::pool {
namespace {

constexpr Duration kLongestWaitOfAFork = 500ms;

// Gives how long a fork would wait for a thread that is loading a driver by `work`.
Duration wait_for_loader(const std::function<void()> &work, const std::function<void()> &then) {
  std::promise<uint32_t> started;
  std::promise<void> may_end;
  const std::jthread loader([&, ending = may_end.get_future()] {
    started.set_value(thread_id());
    work();
    ending.wait();
  });
  const BusyThread thread{started.get_future().get(), true};
  const Time began = std::chrono::steady_clock::now();
  await_drivers([&] { return std::vector{thread}; });
  const Duration waited = std::chrono::steady_clock::now() - began;
  then();
  may_end.set_value();
  return waited;
}

TEST(AFork, WaitsForAThreadThatIsAwake) {
  std::atomic<bool> done{false};
  bool was_done = false;
  const auto compute = [&] {
    for (const Time end = std::chrono::steady_clock::now() + 80ms;
         std::chrono::steady_clock::now() < end;) {
    }
    done = true;
  };
  const Duration waited = wait_for_loader(compute, [&] { was_done = done; });
  EXPECT_TRUE(was_done || waited >= kLongestWaitOfAFork);
}

TEST(AFork, GivesAnyOtherThreadThatIsAwakeAMoment) {
  std::atomic<bool> is_running{false};
  const std::jthread stranger([&](const std::stop_token &stop) {
    while (!stop.stop_requested()) {
      is_running = true;
    }
  });
  while (!is_running) {
    std::this_thread::yield();
  }
  // The best of three, since a sanitizer may put it to sleep.
  const auto once = [] {
    const Time began = std::chrono::steady_clock::now();
    await_drivers([] { return std::vector<BusyThread>(); });
    return std::chrono::steady_clock::now() - began;
  };
  EXPECT_GE(std::max({once(), once(), once()}), 10ms);
}

TEST(AFork, DoesNotWaitForAThreadThatSleeps) {
  // The best of three, for a busy machine.
  const auto once = [] { return wait_for_loader([] {}, [] {}); };
  EXPECT_LT(std::min({once(), once(), once()}), kLongestWaitOfAFork);
}

} // namespace
} // namespace forebay::pool
