#pragma once

#include "pool/time.h"

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>

namespace forebay::pool {

// Starts a detached thread that takes no signal. False if the system has none to give.
bool start_thread(const char *name, std::function<void()> body) noexcept;

// Threads for jobs that block. No job waits behind another, which may be stuck for ever; the pools
// bound how many they post. Threads end when they have had nothing to do for a while.
class Workers {
public:
  void post(std::function<void()> job);

  // Keeps jobs from starting, and waits for those that started less than `patience` ago. An older
  // one is blocked on a server.
  void hold(Duration patience);
  void release();
  // Waits up to `patience` for all jobs, without holding any back.
  void settle(Duration patience);
  // From within a job: both of those are to wait for it only for a moment.
  static void hurry();

private:
  struct Running {
    Workers *workers;
    Time began;
    bool hurried = false;
  };

  void hire();
  void work();
  void await_running(std::unique_lock<std::mutex> &lock, Duration patience);

  static thread_local Running *current_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable finished_;
  std::deque<std::function<void()>> jobs_;
  std::list<Running> running_;
  size_t available_ = 0;
  int holds_ = 0;
};

} // namespace forebay::pool
