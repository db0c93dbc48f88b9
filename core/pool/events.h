#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace forebay::pool {

struct Event {
  int32_t level;
  std::string pool;
  std::string message;
  std::function<void()> callback; // if there is one, it runs in place of the listener
  std::chrono::system_clock::time_point at;
};

// Delivers events in order on a thread of its own, so that a slow listener holds up no pool.
class Events {
public:
  using Listener = std::function<void(const Event &)>;

  void listen(Listener listener);
  void publish(Event event);
  // The latest few, oldest first, whether or not there is a listener.
  std::vector<Event> recent();

  void lock_for_fork() { mutex_.lock(); }
  void unlock_in_parent() { mutex_.unlock(); }
  void restart_in_child();

private:
  void deliver();

  std::mutex mutex_;
  std::condition_variable delivered_;
  std::shared_ptr<Listener> listener_;
  const Listener *running_ = nullptr;
  std::deque<Event> queue_;
  std::deque<Event> recent_;
  size_t dropped_ = 0;
  bool has_thread_ = false;
  uint32_t thread_ = 0;
};

} // namespace forebay::pool
