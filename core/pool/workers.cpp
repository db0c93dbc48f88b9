#include "pool/workers.h"

#include <csignal>
#include <pthread.h>
#include <thread>
#include <utility>

namespace forebay::pool {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration kLinger = std::chrono::seconds(5);
constexpr Duration kPatienceWithCallbacks = std::chrono::milliseconds(10);

constexpr Duration kPatienceAtFork = std::chrono::milliseconds(20);

} // namespace

bool start_thread(const char *name, std::function<void()> body) noexcept {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  bool started = true;
  try {
    std::thread([name, body = std::move(body)] {
      pthread_setname_np(pthread_self(), name);
      body();
    }).detach();
  } catch (const std::exception &) {
    started = false;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return started;
}

thread_local Workers::Running *Workers::current_ = nullptr;

void Workers::post(std::function<void()> job) {
  {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
    hire();
  }
  posted_.notify_one();
}

// If no thread can be had, the jobs wait for the next that comes free.
void Workers::hire() {
  while (holds_ == 0 && available_ < jobs_.size() &&
         start_thread("forebay-worker", [this] { work(); })) {
    ++available_;
  }
}

void Workers::work() {
  std::unique_lock lock(mutex_);
  while (posted_.wait_for(lock, kLinger, [&] { return holds_ == 0 && !jobs_.empty(); })) {
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    --available_;
    const auto entry = running_.insert(running_.end(), {this, Clock::now()});
    current_ = &*entry;
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
    current_ = nullptr;
    running_.erase(entry);
    ++available_;
    finished_.notify_all();
  }
  --available_;
}

void Workers::await_running(std::unique_lock<std::mutex> &lock, Duration usual, Duration longest) {
  const Time limit = Clock::now() + longest;
  for (;;) {
    Time until = holds_ == 0 && !jobs_.empty() ? limit : Time{};
    for (const Running &job : running_) {
      const Duration patience = job.doing == Doing::callback  ? kPatienceWithCallbacks
                                : job.doing == Doing::loading ? longest
                                                              : usual;
      until = std::min(std::max(until, job.began + patience), limit);
    }
    if (Clock::now() >= until) {
      return;
    }
    finished_.wait_until(lock, until);
  }
}

void Workers::hold(Duration patience) {
  std::unique_lock lock(mutex_);
  ++holds_;
  await_running(lock, kPatienceAtFork, patience);
}

void Workers::release() {
  const std::lock_guard lock(mutex_);
  --holds_;
  hire();
  posted_.notify_all();
}

void Workers::note(Doing doing) {
  if (current_ != nullptr) {
    const std::lock_guard lock(current_->workers->mutex_);
    current_->doing = doing;
    current_->workers->finished_.notify_all();
  }
}

void Workers::settle(Duration patience) {
  std::unique_lock lock(mutex_);
  await_running(lock, patience, patience);
}

} // namespace forebay::pool
