#include "pool/housekeeper.h"

#include "pool/workers.h"

namespace forebay::pool {

Pool Housekeeper::adopt(const std::function<Pool()> &make) {
  const std::lock_guard lock(pools_mutex_);
  std::erase_if(pools_, [](const Pool &pool) { return pool.finished(); });
  return pools_.emplace_back(make());
}

void Housekeeper::wake_at(Time when) {
  const std::lock_guard lock(alarm_.mutex);
  if (when < alarm_.at) {
    alarm_.at = when;
    alarm_.changed.notify_one();
  }
  alarm_.has_thread = alarm_.has_thread || start_thread("forebay-keeper", [this] { run(); });
}

void Housekeeper::run() {
  std::unique_lock lock(alarm_.mutex);
  for (;;) {
    if (const Time at = alarm_.at; at == kNever) {
      alarm_.changed.wait(lock);
    } else if (std::chrono::steady_clock::now() < at) {
      alarm_.changed.wait_until(lock, at);
    } else {
      alarm_.at = kNever;
      lock.unlock();
      const Time next = tick_due_pools();
      lock.lock();
      alarm_.at = std::min(alarm_.at, next);
    }
  }
}

// Gives when the first of the other pools is due; those that were ticked ask for themselves.
Time Housekeeper::tick_due_pools() {
  Time next = kNever;
  std::vector<Pool> due;
  {
    const std::lock_guard lock(pools_mutex_);
    const Time now = std::chrono::steady_clock::now();
    for (const Pool &pool : pools_) {
      if (const Time at = pool.next_tick(); at <= now) {
        due.push_back(pool);
      } else {
        next = std::min(next, at);
      }
    }
  }
  for (const Pool &pool : due) {
    pool.tick();
  }
  return next;
}

void Housekeeper::lock_for_fork() {
  pools_mutex_.lock();
  for (const Pool &pool : pools_) {
    pool.lock_for_fork();
  }
}

void Housekeeper::unlock_in_parent() {
  for (const Pool &pool : pools_) {
    pool.unlock_in_parent();
  }
  pools_mutex_.unlock();
}

void Housekeeper::restart_in_child() {
  new (&alarm_) Alarm;
  for (const Pool &pool : pools_) {
    pool.restart_in_child();
  }
  pools_mutex_.unlock();
}

} // namespace forebay::pool
