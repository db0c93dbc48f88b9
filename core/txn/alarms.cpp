#include "txn/alarms.h"

#include "pool/runtime.h"

#include <map>
#include <pthread.h>

namespace forebay::txn {
namespace {

struct Alarms {
  std::mutex mutex;
  std::condition_variable changed;
  std::map<Alarm, std::function<void()>> jobs;
  Time wakes_at = kNever;
  uint64_t count = 0;
  bool has_thread = false;
};

Alarms &alarms() {
  static auto *const state = new Alarms;
  return *state;
}

[[gnu::constructor]] void prepare_alarms_for_forks() {
  alarms();
  pthread_atfork(nullptr, nullptr, [] { new (&alarms()) Alarms; });
}

void ring_alarms() {
  Alarms &state = alarms();
  pool::Host &host = pool::Runtime::instance();
  std::unique_lock lock(state.mutex);
  while (!host.exiting()) {
    state.wakes_at = state.jobs.empty() ? kNever : state.jobs.begin()->first.first;
    if (const Time at = state.wakes_at; now() < at) {
      // A cleared alarm still ends this wait, so that a stream of timeouts wakes it only seldom.
      state.changed.wait_until(lock, at, [&] { return state.wakes_at < at; });
    } else {
      host.post(std::move(state.jobs.extract(state.jobs.begin()).mapped()));
    }
  }
}

} // namespace

Alarm set_alarm(Time when, std::function<void()> job) {
  Alarms &state = alarms();
  const std::lock_guard lock(state.mutex);
  const Alarm alarm{when, ++state.count};
  state.jobs.emplace(alarm, std::move(job));
  if (!state.has_thread) {
    state.has_thread = pool::start_thread("forebay-alarms", ring_alarms);
  } else if (when < state.wakes_at) {
    state.wakes_at = when;
    state.changed.notify_one();
  }
  return alarm;
}

void clear_alarm(const Alarm &alarm) {
  const std::lock_guard lock(alarms().mutex);
  alarms().jobs.erase(alarm);
}

} // namespace forebay::txn
