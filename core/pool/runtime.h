#pragma once

#include "pool/events.h"
#include "pool/housekeeper.h"
#include "pool/workers.h"

namespace forebay::pool {

// The real Host: one for the process, never destroyed. It sees pools through fork and exit.
class Runtime final : public Host {
public:
  static Runtime &instance();

  Pool open(uint64_t key, Settings settings, std::shared_ptr<Adapter> adapter,
            std::shared_ptr<Placement> placement = nullptr);
  void listen(Events::Listener listener) { events_.listen(std::move(listener)); }
  std::vector<Event> recent_events() { return events_.recent(); }
  // In each forked child, `job` runs on a worker once a pool is first used there.
  void on_first_use_in_child(void (*job)()) { first_use_job_ = job; }

  Time now() override { return std::chrono::steady_clock::now(); }
  double random() override;
  void post(std::function<void()> job) override;
  void wake_at(Time when) override { housekeeper_.wake_at(when); }
  void log(int32_t level, const std::string &pool, std::string message) override;
  void announce(std::function<void()> callback) override {
    events_.publish({.callback = std::move(callback)});
  }
  bool exiting() override { return exiting_; }

private:
  Runtime();

  static void before_fork();
  static void after_fork_in_parent();
  static void after_fork_in_child();
  static void at_exit();

  Workers workers_;
  Housekeeper housekeeper_;
  Events events_;
  std::mutex one_fork_;
  std::atomic<bool> exiting_{false};
  std::atomic<int> exit_hooks_{0};
  std::atomic<void (*)()> first_use_job_{nullptr};
  std::atomic<void (*)()> due_job_{nullptr};
};

} // namespace forebay::pool
