// Random walks over the engine, checked after every step against a model of who holds what.

#include "pool/keyed.h"
#include "rig.h"

#include <list>
#include <map>
#include <random>

namespace forebay::pool {
namespace {

class Model : public Rig, public testing::WithParamInterface<unsigned> {
protected:
  struct Borrow {
    uint64_t handle;
    std::unique_ptr<Call> running;
  };
  struct Pending {
    Waiter waiter;
    std::optional<LoginView> login;
    Time deadline;
  };

  size_t pick(size_t count) { return random() % count; }
  template <typename List> auto any_of(List &list) {
    return std::next(list.begin(), static_cast<ptrdiff_t>(pick(list.size())));
  }

  void note_borrow(uint64_t handle, std::optional<LoginView> login) {
    ASSERT_TRUE(held.emplace(id_of(handle), Borrow{handle}).second) << "lent twice";
    if (pick(2) == 0 || login) {
      ASSERT_EQ(resource_of(Call(handle)).user, login ? login->user : "");
    }
  }

  void ask() {
    std::optional<LoginView> login =
        many_logins && pick(2) == 0 ? std::optional(logins[pick(logins.size())]) : std::nullopt;
    const Duration timeout = std::array<Duration, 4>{0s, 20ms, 3s, kForever}[pick(4)];
    std::vector<LabelView> labels;
    if (many_logins && pick(3) == 0) {
      labels = {{"role", pick(2) == 0 ? "0" : "1"}};
    }
    waiting.push_back({wait({.timeout = timeout,
                             .login = login,
                             .labels = labels,
                             .info = infos[pick(infos.size())]}),
                       login, after(host.now(), std::max<Duration>(timeout, 50ms))});
  }

  void give_one_back() {
    const auto place = any_of(held);
    Borrow &borrow = place->second;
    script->settled =
        std::array{Settled::clean, Settled::clean, Settled::needs_reset, Settled::broken}[pick(4)];
    script->can_reset = pick(4) != 0;
    pick(8) == 0 ? give_back(borrow.handle, true) : release(borrow.handle);
    ASSERT_EQ(status_of([&] { release(borrow.handle); }), FOREBAY_STALE_HANDLE);
    if (borrow.running != nullptr) {
      revoked_calls.push_back(std::move(borrow.running));
    }
    held.erase(place);
  }

  void use_one() {
    Borrow &borrow = any_of(held)->second;
    if (borrow.running == nullptr) {
      status_of([&] { borrow.running = std::make_unique<Call>(borrow.handle, 0ms); });
      if (borrow.running != nullptr && pick(2) == 0) {
        borrow.running->arm(kForever);
      }
    } else if (const size_t way = pick(6); way == 0) {
      cancel_call(borrow.handle);
    } else if (way == 1) {
      borrow.running->report_lost();
    } else if (way == 2 && many_logins) {
      borrow.running->resource().labels = {{"role", std::to_string(pick(2))}};
    } else {
      borrow.running.reset();
      host.run_jobs(); // or a return would wait, on the real clock, for a cancel to end
    }
  }

  void disturb() {
    switch (pick(8)) {
    case 0:
      settings.max_size = 1 + static_cast<int64_t>(pick(6));
      settings.prewarm = settings.min_size = static_cast<int64_t>(pick(settings.max_size + 1));
      reconfigure();
      break;
    case 1:
      script->connect_status = pick(4) == 0 ? FOREBAY_LOGIN_REFUSED : FOREBAY_CONNECT_FAILED;
      break;
    case 2:
      script->dead_up_to = script->made.load();
      break;
    case 3:
      pick(2) == 0 ? pool->refresh() : pool->purge();
      break;
    case 4:
      pool->set_suspended(pick(4) == 0);
      break;
    default:
      script->connect_status = FOREBAY_OK;
    }
  }

  void step() {
    const size_t choice = pick(20);
    if (choice == 0 && many_logins) {
      const Request request{.login = logins[pick(logins.size())]};
      const KeyedHint hint(key, request);
      uint64_t handle = hint.borrow(0);
      if (handle = handle != 0 ? handle : pool->try_acquire(request); handle != 0) {
        hint.remember(handle);
        note_borrow(handle, request.login);
      }
    } else if (choice < 3) {
      if (const uint64_t handle = try_borrow()) {
        note_borrow(handle, {});
      }
    } else if (choice < 6) {
      ask();
    } else if (choice < 10 && !held.empty()) {
      give_one_back();
    } else if (choice < 12 && !held.empty()) {
      use_one();
    } else if (choice == 12 && !waiting.empty()) {
      pool->cancel_wait(*any_of(waiting)->waiter);
    } else if (choice == 13) {
      disturb();
    } else if (choice == 14) {
      advance_with_jobs_hanging(std::array<Duration, 4>{1ms, 60ms, 700ms, 11s}[pick(4)]);
    } else if (choice == 15 && !revoked_calls.empty()) {
      revoked_calls.erase(any_of(revoked_calls));
    } else if (host.pending() > 0) {
      host.take_job(pick(host.pending()))();
    }
  }

  void collect() {
    waiting.remove_if([&](const Pending &pending) {
      uint64_t handle = 0;
      if (status_of([&] { handle = outcome(pending.waiter); }) != FOREBAY_OK) {
        return true;
      }
      if (handle != 0) {
        note_borrow(handle, pending.login);
      } else {
        EXPECT_LE(host.now(), pending.deadline) << "waiting past its timeout";
      }
      return handle != 0;
    });
  }

  void check() {
    const forebay_stats now = stats();
    const int64_t counted = now.size + now.opening + now.closing;
    // A lowered maximum is met as connections come back; until then the count may only fall.
    ASSERT_LE(counted, std::max(settings.max_size, last_counted)) << "above the maximum";
    last_counted = counted;
    ASSERT_LE(script->alive, counted + now.stuck);
    ASSERT_EQ(now.in_use, static_cast<int64_t>(held.size())) << "a slot was lost";
    ASSERT_EQ(now.waiting, static_cast<int64_t>(waiting.size()));
    if (!waiting.empty() && host.pending() == 0 && now.suspended == 0 && !many_logins) {
      ASSERT_EQ(now.idle, 0) << "left waiting beside an idle connection";
    }
  }

  // With the faults over and everything returned, all are served, and the whole pool can be had.
  void recover() {
    script->connect_status = FOREBAY_OK;
    script->settled = Settled::clean;
    pool->set_suspended(false);
    revoked_calls.clear();
    for (int round = 0; round < 500 && (!held.empty() || !waiting.empty()); ++round) {
      return_all();
      advance(1s);
      collect();
    }
    ASSERT_TRUE(waiting.empty()) << "starved";
    advance(2min);
    release_all(borrow_many(settings.max_size));
    EXPECT_EQ(stats().stuck, 0);
  }

  void return_all() {
    for (auto &[id, borrow] : held) {
      borrow.running.reset();
      host.run_jobs();
      release(borrow.handle);
    }
    held.clear();
  }

  std::mt19937 random{GetParam()};
  const bool many_logins = GetParam() % 2 == 1;
  const std::vector<LoginView> logins{{"ann", "a"}, {"bob", "b"}, {"bob", "wrong"}};
  const std::array<std::shared_ptr<void>, 2> infos{nullptr, std::make_shared<int>()};
  std::map<uint64_t, Borrow> held;
  std::list<Pending> waiting;
  std::list<std::unique_ptr<Call>> revoked_calls;
  int64_t last_counted = 0;
};

TEST_P(Model, KeepsItsInvariants) {
  settings.max_lifetime = 40s;
  settings.idle_timeout = 15s;
  settings.keepalive = settings.reap_interval = 7s;
  settings.max_waiting = 8;
  script->logs_in = script->wants_upkeep = GetParam() % 3 == 0;
  script->matches = many_logins && GetParam() % 5 < 2;
  script->reauthenticates = settings.closest_match = GetParam() % 7 < 3;
  open(1, 4);
  for (int count = 0; count < 1500 && !HasFailure(); ++count) {
    step();
    collect();
    check();
  }
  if (GetParam() % 4 != 0) {
    recover();
  } else { // closes in the thick of it
    status_of([&] { pool->close(0s); });
    collect();
    EXPECT_TRUE(waiting.empty());
  }
  return_all();
  revoked_calls.clear();
}

INSTANTIATE_TEST_SUITE_P(Seeds, Model, testing::Range(0U, 80U));

} // namespace
} // namespace forebay::pool
