#include "rig.h"

namespace forebay::pool {
namespace {

class FakeAdapter final : public Adapter {
public:
  explicit FakeAdapter(std::shared_ptr<Script> script) : script_(std::move(script)) {}

  std::unique_ptr<Resource> create(const Order &order) override {
    ++script_->tries;
    if (const int32_t status = script_->connect_status; status != FOREBAY_OK) {
      throw Error(status, "the driver's words");
    }
    if (order.login && order.login->password == script_->refused_password) {
      throw Error(FOREBAY_LOGIN_REFUSED, "wrong password");
    }
    auto made = std::make_unique<FakeResource>(script_, order.login ? order.login->user : "");
    made->info = order.info;
    return made;
  }
  bool matches() const override { return script_->matches; }
  bool reauthenticates() const override { return script_->reauthenticates; }
  bool logs_in() const override { return script_->logs_in; }
  uint64_t secret_version() const override { return script_->secret_version; }
  bool wants_upkeep() const override { return script_->wants_upkeep; }

private:
  std::shared_ptr<Script> script_;
};

} // namespace

double FakeHost::random() { return (draws_++ * 37 % 100) / 100.0; }

void FakeHost::post(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  jobs_.push_back(std::move(job));
}

void FakeHost::log(int32_t /*level*/, const std::string & /*pool*/, std::string message) {
  events.push_back(std::move(message));
}

size_t FakeHost::pending() {
  const std::lock_guard lock(mutex_);
  return jobs_.size();
}

std::function<void()> FakeHost::take_job(size_t index) {
  const std::lock_guard lock(mutex_);
  auto job = std::move(jobs_.at(index));
  jobs_.erase(jobs_.begin() + static_cast<ptrdiff_t>(index));
  return job;
}

void FakeHost::run_jobs() {
  while (pending() > 0) {
    take_job()();
  }
}

FakeResource::FakeResource(std::shared_ptr<Script> script, std::string user)
    : script(std::move(script)), user(std::move(user)), serial(++this->script->made) {
  ++this->script->alive;
}

Settled FakeResource::settle(Call &call) {
  ++script->settles;
  if (script->while_settling) {
    script->while_settling(call);
  }
  return script->settled;
}

bool FakeResource::settles_at_once() const {
  if (script->while_asked_to_settle) {
    script->while_asked_to_settle();
  }
  return script->settles_at_once;
}

void FakeResource::validate() {
  ++script->checks;
  if (serial <= script->dead_up_to) {
    throw Error(FOREBAY_CONNECTION_LOST, "it is dead");
  }
}

void FakeResource::reauthenticate(const Order &order) {
  if (order.login && order.login->password == script->refused_password) {
    throw Error(FOREBAY_LOGIN_REFUSED, "wrong password");
  }
  user = order.login ? order.login->user : "";
}

bool FakeResource::reset() {
  ++script->resets;
  return script->can_reset;
}

std::shared_ptr<Adapter> fake_adapter(std::shared_ptr<Script> script) {
  return std::make_shared<FakeAdapter>(std::move(script));
}

Settings usual_settings() {
  return {.name = "test",
          .min_size = 1,
          .max_size = 10,
          .max_per_identity = 100'000,
          .prewarm = 1,
          .max_waiting = 10'000,
          .connect_concurrency = 4,
          .reap_fraction = 1,
          .timeout = 30s,
          .idle_timeout = 10min,
          .reap_interval = 30s,
          .max_lifetime = 30min,
          .keepalive = 2min,
          .validate_after = 500ms,
          .validation_timeout = 5s,
          .connect_timeout = 10s,
          .query_timeout = kForever,
          .leak_warning = 60s,
          .abandon_timeout = kForever};
}

uint64_t new_pool_key() {
  static uint64_t last = 0;
  return ++last;
}

uint64_t try_borrow(const Pool &pool, uint64_t key) {
  const uint64_t handle = borrow_hinted(key, 0);
  return handle != 0 ? handle : pool.try_acquire({});
}

void release(uint64_t handle) {
  if (!return_untouched(handle)) {
    give_back(handle, false);
  }
}

FakeResource &resource_of(const Call &call) { return static_cast<FakeResource &>(call.resource()); }

Error error_of(const std::function<void()> &action) {
  try {
    action();
    return {FOREBAY_OK, ""};
  } catch (const Error &error) {
    return error;
  }
}

bool contains(const std::string &text, const std::string &part) {
  return text.find(part) != std::string::npos;
}

// Every test ends by proving that no resource was lost.
void Rig::TearDown() {
  if (!pool) {
    return;
  }
  status_of([&] { pool->close(0s); });
  for (const Slot &slot : slots) {
    if (&slot != slots.data() && slot.pool_key == 0) {
      break;
    }
    if (slot.pool_key == key && word::phase(slot.word) == word::kLent) {
      release(handle_of(slot, slot.word));
    }
  }
  host.run_jobs();
  EXPECT_TRUE(pool->finished());
  EXPECT_EQ(script->alive, 0);
  EXPECT_EQ(stats().opened, stats().closed);
}

void Rig::open_cold() { pool.emplace(host, key, settings, fake_adapter(script)); }

void Rig::open(int64_t min_size, int64_t max_size) {
  settings.prewarm = settings.min_size = min_size;
  settings.max_size = max_size;
  open_cold();
  host.run_jobs();
}

void Rig::reconfigure() { pool->configure(settings, nullptr, Pool::Existing::stay); }

void Rig::pass(Duration span, bool run_jobs) {
  const Time end = host.now() + span;
  for (;;) {
    if (run_jobs) {
      host.run_jobs();
    }
    if (pool->next_tick() > end) {
      break;
    }
    host.time = std::max(host.now(), pool->next_tick());
    pool->tick();
    ++ticks;
  }
  host.time = end;
}

void Rig::advance(Duration span) { pass(span, true); }

void Rig::advance_with_jobs_hanging(Duration span) { pass(span, false); }

Error Rig::failure(const Waiter &waiter) {
  return error_of([&] { outcome(waiter); });
}

uint64_t Rig::borrow(const Request &request) {
  const Waiter waiter = wait(request);
  host.run_jobs();
  const uint64_t handle = outcome(waiter);
  EXPECT_NE(handle, 0U);
  return handle;
}

std::vector<uint64_t> Rig::borrow_many(size_t count) {
  std::vector<uint64_t> handles(count);
  for (uint64_t &handle : handles) {
    handle = borrow();
  }
  return handles;
}

void Rig::use_up_timing(const Request &request) {
  for (int64_t round = 0; round < kTimedPerTick; ++round) {
    release(borrow(request));
  }
}

void Rig::release_all(const std::vector<uint64_t> &handles) {
  for (const uint64_t handle : handles) {
    release(handle);
  }
}

std::set<uint64_t> Rig::ids_of_all() {
  const auto handles = borrow_many(stats().size);
  std::set<uint64_t> ids;
  for (const uint64_t handle : handles) {
    ids.insert(id_of(handle));
  }
  release_all(handles);
  return ids;
}

} // namespace forebay::pool
