#include "pool/events.h"

#include "pool/slot.h"
#include "pool/text.h"
#include "pool/workers.h"

#include <forebay.h>

#include <utility>

namespace forebay::pool {
namespace {

constexpr size_t kMostQueued = 1000;
constexpr size_t kMostRecent = 256;

} // namespace

void Events::listen(Listener listener) {
  // Declared before the lock, so that the old listener is destroyed after it.
  auto other = listener ? std::make_shared<Listener>(std::move(listener)) : nullptr;
  std::unique_lock lock(mutex_);
  listener_.swap(other);
  if (other != nullptr && thread_ != thread_id()) {
    delivered_.wait_for(lock, std::chrono::seconds(1), [&] { return running_ != other.get(); });
  }
}

void Events::publish(Event event) {
  const std::lock_guard lock(mutex_);
  if (!event.callback) {
    if (recent_.size() == kMostRecent) {
      recent_.pop_front();
    }
    event.at = std::chrono::system_clock::now();
    recent_.push_back(event);
  }
  if (listener_ == nullptr && !event.callback) {
    return;
  }
  if (queue_.size() == kMostQueued) {
    ++dropped_;
    return;
  }
  queue_.push_back(std::move(event));
  has_thread_ = has_thread_ || start_thread("forebay-events", [this] { deliver(); });
}

std::vector<Event> Events::recent() {
  const std::lock_guard lock(mutex_);
  return {recent_.begin(), recent_.end()};
}

void Events::deliver() {
  std::unique_lock lock(mutex_);
  thread_ = thread_id();
  while (!queue_.empty()) {
    Event event = std::move(queue_.front());
    queue_.pop_front();
    if (queue_.empty() && dropped_ > 0) {
      queue_.push_back(
          {FOREBAY_LOG_WARNING, "",
           text("{} events were dropped: the listener is too slow", std::exchange(dropped_, 0))});
    }
    std::shared_ptr<Listener> listener = event.callback ? nullptr : listener_;
    running_ = listener.get();
    lock.unlock();
    if (event.callback) {
      std::exchange(event.callback, nullptr)();
    } else if (listener != nullptr) {
      (*std::exchange(listener, nullptr))(event);
    }
    lock.lock();
    running_ = nullptr;
    delivered_.notify_all();
  }
  has_thread_ = false;
  thread_ = 0;
}

void Events::restart_in_child() {
  std::shared_ptr<Listener> kept = std::move(listener_);
  new (this) Events;
  listener_ = std::move(kept);
}

} // namespace forebay::pool
