#pragma once

// A pool on a fake clock, whose workers' jobs run when the test says so.

#include "pool/call.h"
#include "pool/pool.h"
#include "pool/slot.h"

#include <gtest/gtest.h>

#include <deque>
#include <mutex>
#include <set>
#include <vector>

namespace forebay::pool {

using namespace std::chrono_literals;

class FakeHost final : public Host {
public:
  Time now() override { return time; }
  double random() override;
  void post(std::function<void()> job) override;
  void wake_at(Time /*when*/) override {}
  void log(int32_t level, const std::string &pool, std::string message) override;
  void announce(std::function<void()> callback) override { post(std::move(callback)); }
  bool exiting() override { return false; }

  size_t pending();
  // Takes a job out, for the test to run later: until then, it hangs.
  std::function<void()> take_job(size_t index = 0);
  void run_jobs();

  std::atomic<Time> time{Time(1h)};
  std::vector<std::string> events;

private:
  std::mutex mutex_;
  std::deque<std::function<void()>> jobs_;
  unsigned draws_ = 0;
};

// What the fake resources do, and what was done to them.
struct Script {
  std::atomic<int32_t> connect_status{FOREBAY_OK};
  std::atomic<Settled> settled{Settled::clean};
  std::atomic<bool> settles_at_once{true};
  std::atomic<bool> can_reset{true};
  std::atomic<int> dead_up_to{0}; // resources with a serial number up to this fail their checks
  std::atomic<uint64_t> secret_version{0};
  std::string refused_password = "wrong";
  bool irreplaceable = false;
  bool logs_in = false;
  bool wants_upkeep = false;
  bool matches = false; // a resource then suits only the `info` that it was made for
  bool reauthenticates = false;
  std::function<void(Call &)> while_settling;
  std::function<void()> while_asked_to_settle;

  std::atomic<int> tries{0};
  std::atomic<int> made{0};
  std::atomic<int> alive{0};
  std::atomic<int> settles{0};
  std::atomic<int> checks{0};
  std::atomic<int> resets{0};
  std::atomic<int> upkeeps{0};
  std::atomic<int> cancels{0};
  std::atomic<int> severs{0};
};

struct FakeResource final : Resource {
  FakeResource(std::shared_ptr<Script> script, std::string user);

  Settled settle(Call &call) override;
  bool settles_at_once() const override;
  void validate() override;
  bool reset() override;
  bool match(const Order &order) override { return order.info == info; }
  void reauthenticate(const Order &order) override;
  void upkeep() override { ++script->upkeeps; }
  void close() override { --script->alive; }
  void cancel() override { ++script->cancels; }
  void sever() noexcept override { ++script->severs; }
  bool irreplaceable() const override { return script->irreplaceable; }

  std::shared_ptr<Script> script;
  std::string user;
  std::shared_ptr<void> info;
  int serial;
  std::atomic<int> users{0};
};

std::shared_ptr<Adapter> fake_adapter(std::shared_ptr<Script> script);
// The documented defaults.
Settings usual_settings();
uint64_t new_pool_key();

// As the C ABI does them: the fast path first.
uint64_t try_borrow(const Pool &pool, uint64_t key);
void release(uint64_t handle);

// A call that ends at once, which leaves the borrow used.
inline void make_call(uint64_t handle, Duration timeout = kForever) {
  const Call call(handle, timeout);
}
FakeResource &resource_of(const Call &call);
inline uint64_t id_of(uint64_t handle) { return physical_of(handle).id; }
// What `action` throws; FOREBAY_OK if nothing.
Error error_of(const std::function<void()> &action);
inline int32_t status_of(const std::function<void()> &action) { return error_of(action).status; }
bool contains(const std::string &text, const std::string &part);

class Rig : public testing::Test {
protected:
  using Waiter = std::shared_ptr<Wait>;

  void TearDown() override;

  // Opens the pool with `settings`; `open` also runs the jobs that this starts.
  void open_cold();
  void open(int64_t min_size, int64_t max_size);
  void reconfigure();
  // Moves the clock, ticking whenever the pool asks. `advance` runs the jobs too.
  void advance(Duration span);
  void advance_with_jobs_hanging(Duration span);

  uint64_t try_borrow() { return pool::try_borrow(*pool, key); }
  Waiter wait(const Request &request = {}) { return pool->start_wait(request, nullptr); }
  // 0 while it waits.
  uint64_t outcome(const Waiter &waiter) { return pool->finish_wait(*waiter, 0s); }
  Error failure(const Waiter &waiter);
  // Runs the jobs that the borrow needs.
  uint64_t borrow(const Request &request = {});
  std::vector<uint64_t> borrow_many(size_t count);
  // Borrows and returns until the pool has timed enough, so that the fast paths are open.
  void use_up_timing(const Request &request = {});
  static void release_all(const std::vector<uint64_t> &handles);
  std::set<uint64_t> ids_of_all();
  forebay_stats stats() { return pool->stats(); }

  FakeHost host;
  std::shared_ptr<Script> script = std::make_shared<Script>();
  Settings settings = usual_settings();
  uint64_t key = new_pool_key();
  std::optional<Pool> pool;
  int ticks = 0;

private:
  void pass(Duration span, bool run_jobs);
};

} // namespace forebay::pool
