#pragma once

#include "pool/pool.h"

#include <condition_variable>
#include <mutex>
#include <vector>

namespace forebay::pool {

// The one thread that ticks every pool. It sleeps until one of them asks.
class Housekeeper {
public:
  // Makes a pool and keeps it until it is finished. No fork comes in between.
  Pool adopt(const std::function<Pool()> &make);
  void wake_at(Time when);

  // These do the same for every pool.
  void lock_for_fork();
  void unlock_in_parent();
  void restart_in_child();

private:
  void run();
  Time tick_due_pools();

  std::mutex pools_mutex_; // taken before a pool's lock
  std::vector<Pool> pools_;

  struct Alarm {
    std::mutex mutex; // taken after a pool's lock
    std::condition_variable changed;
    Time at = kNever;
    bool has_thread = false;
  } alarm_;
};

} // namespace forebay::pool
