#include "txn/parallel.h"

#include "pool/runtime.h"
#include "txn/alarms.h"

#include <future>

namespace forebay::txn {
namespace {

// Whoever comes first takes the next step, so the caller never waits for a worker to wake.
struct Steps {
  Steps(size_t count, const std::function<void(size_t)> &step) : count(count), step(step) {}

  void take_all() {
    for (size_t index = taken++; index < count; index = taken++) {
      step(index);
      std::unique_lock lock(mutex);
      if (++done == count) {
        lock.unlock(); // or the caller would wake only to wait for it
        all_done.notify_one();
      }
    }
  }

  const size_t count;
  const std::function<void(size_t)> &step; // lasts until all are done
  std::atomic<size_t> taken{0};
  std::mutex mutex;
  std::condition_variable all_done;
  size_t done = 0;
};

} // namespace

void in_parallel(size_t count, const std::function<void(size_t)> &step, Duration delay) {
  const auto steps = std::make_shared<Steps>(count, step);
  const auto call_helpers = [steps] {
    for (size_t helpers = 1; helpers < steps->count; ++helpers) {
      pool::Runtime::instance().post([steps] { steps->take_all(); });
    }
  };
  if (delay == Duration::zero()) {
    call_helpers();
    steps->take_all();
  } else {
    const Alarm alarm = set_alarm(now() + delay, call_helpers);
    steps->take_all();
    clear_alarm(alarm);
  }
  std::unique_lock lock(steps->mutex);
  steps->all_done.wait(lock, [&] { return steps->done == count; });
}

bool run_until(Time limit, std::function<void()> work) {
  const auto done = std::make_shared<std::promise<void>>();
  const std::future<void> ending = done->get_future();
  pool::Runtime::instance().post([done, work = std::move(work)] {
    work();
    done->set_value();
  });
  return ending.wait_until(limit) == std::future_status::ready;
}

} // namespace forebay::txn
