#include "rig.h"

namespace forebay::pool {
namespace {

using Ageing = Rig;

TEST_F(Ageing, ChecksOnlyWhatHasIdled) {
  open(1, 1);
  for (int round = 0; round < 10; ++round) {
    advance(400ms);
    release(try_borrow());
  }
  EXPECT_EQ(script->checks, 0);
  advance(500ms);
  EXPECT_EQ(try_borrow(), 0U);
  release(borrow({.timeout = 0s}));
  EXPECT_EQ(script->checks, 1);
}

TEST_F(Ageing, ChecksBeforeEveryBorrowIfAskedTo) {
  settings.validate_after = 0s;
  open(1, 1);
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(try_borrow(), 0U);
    release(borrow());
  }
  EXPECT_EQ(script->checks, 3);
}

TEST_F(Ageing, ABorrowerNeverGetsOneThatFailedItsCheck) {
  open(3, 3);
  advance(1s);
  script->dead_up_to = 3;
  EXPECT_GT(resource_of(Call(borrow())).serial, 3);
  EXPECT_EQ(host.events.size(), 1U);
}

TEST_F(Ageing, ACheckThatHangsIsSevered) {
  open(1, 1);
  advance(1s);
  const Waiter waiter = wait();
  const auto hung = host.take_job();
  advance(5s);
  EXPECT_EQ(script->severs, 1);
  EXPECT_EQ(resource_of(Call(outcome(waiter))).serial, 2);
  hung();
}

TEST_F(Ageing, KeepalivePingsIdleOnesAndReplacesTheDead) {
  open(2, 2);
  advance(2min - 1s);
  EXPECT_EQ(script->checks, 0);
  advance(2s);
  EXPECT_EQ(script->checks, 2);
  script->dead_up_to = 2;
  advance(2min);
  EXPECT_EQ(script->made, 4);
  EXPECT_EQ(stats().size, 2);
}

TEST_F(Ageing, ReapsDownToTheMinimumAndReplacesTheRest) {
  open(2, 10);
  release_all(borrow_many(10));
  advance(10min - 1s);
  EXPECT_EQ(stats().size, 10);
  advance(32s);
  EXPECT_EQ(stats().size, 2);
  EXPECT_EQ(stats().closed, 10);
}

TEST_F(Ageing, ReapsByTheFractionAndAtLeastOne) {
  settings.reap_fraction = 0.5;
  open(0, 8);
  release_all(borrow_many(8));
  for (const int64_t left : {4, 2, 1, 0}) {
    advance(10min + 31s);
    EXPECT_EQ(stats().size, left);
  }
}

TEST_F(Ageing, AQuietPoolShrinksThoughEachThreadHasItsOwnHint) {
  settings.idle_timeout = 10s;
  settings.reap_interval = 1s;
  open(0, 4);
  std::vector<uint32_t> hints;
  const auto held = borrow_many(4);
  hints.reserve(held.size());
  for (const uint64_t handle : held) {
    hints.push_back(handle % kSlotCount);
  }
  release_all(held);
  for (int round = 0; round < 600; ++round) {
    uint32_t &threads_hint = hints[round % hints.size()];
    hint_for(key) = threads_hint;
    release(try_borrow());
    threads_hint = hint_for(key);
    advance(20ms);
  }
  EXPECT_EQ(stats().size, 1);
}

TEST_F(Ageing, LifetimesEndAtDifferentTimesBeforeTheLimit) {
  settings.idle_timeout = kForever;
  open(10, 10);
  advance(27min - 1s);
  EXPECT_EQ(stats().closed, 0);
  advance(90s);
  EXPECT_GT(stats().closed, 1);
  EXPECT_LT(stats().closed, 9);
  advance(92s);
  EXPECT_EQ(stats().closed, 10);
  EXPECT_EQ(stats().size, 10);
}

TEST_F(Ageing, ALentOneThatExpiresClosesOnReturn) {
  settings.max_lifetime = 10s;
  open(1, 1);
  const uint64_t handle = borrow();
  advance(20s);
  EXPECT_EQ(resource_of(Call(handle)).serial, 1);
  release(handle);
  EXPECT_EQ(resource_of(Call(borrow())).serial, 2);
}

TEST_F(Ageing, TheIrreplaceableIsNeverLost) {
  script->irreplaceable = script->logs_in = true;
  settings.abandon_timeout = 1s;
  open(3, 10);
  EXPECT_EQ(stats().ready, 1);
  settings.min_size = 0;
  reconfigure();
  advance(2h);
  give_back(borrow(), true);
  pool->purge();
  pool->refresh();
  borrow();
  const Waiter second = wait();
  advance(1500ms);
  EXPECT_EQ(stats().reclaimed, 1);
  EXPECT_NE(outcome(second), 0U);
  EXPECT_EQ(script->made, 1);
  EXPECT_EQ(status_of([&] { pool->configure(settings, nullptr, Pool::Existing::go); }),
            FOREBAY_NOT_SUPPORTED);
}

TEST_F(Ageing, TheIrreplaceableIsNeverClosedToMakeRoom) {
  script->irreplaceable = true;
  settings.prewarm = settings.min_size = 2;
  open_cold();
  host.take_job()();
  reconfigure(); // above its limit, until the other connect ends
  host.run_jobs();
  const LoginView ann{"ann", "a"};
  EXPECT_NE(status_of([&] { wait({.login = ann}); }), FOREBAY_OK);
  EXPECT_EQ(resource_of(Call(borrow())).serial, 1);
}

TEST_F(Ageing, UpkeepRunsEachIntervalEvenInABusyPool) {
  script->wants_upkeep = true;
  open(1, 1);
  advance(61s);
  EXPECT_EQ(script->upkeeps, 2);
  const uint64_t handle = borrow();
  advance(30s);
  release(handle);
  host.run_jobs();
  EXPECT_EQ(script->upkeeps, 3);
}

TEST_F(Ageing, UpkeepCanBeRarerThanReaping) {
  script->wants_upkeep = true;
  settings.reap_interval = 1s;
  settings.upkeep_interval = 30s;
  open(1, 1);
  advance(45s);
  EXPECT_EQ(script->upkeeps, 2);
}

TEST_F(Ageing, WithFailFastOnlyABorrowerStartsAConnect) {
  settings.fail_fast = true;
  script->settled = Settled::needs_reset;
  script->can_reset = false;
  open(0, 10);
  const uint64_t handle = borrow();
  make_call(handle);
  release(handle);
  advance(1s);
  EXPECT_EQ(script->made, 1);
  EXPECT_EQ(script->alive, 0);
}

TEST_F(Ageing, AnIdlePoolLetsTheHousekeeperSleep) {
  open(100, 100);
  advance(1s);
  ticks = 0;
  advance(100s);
  EXPECT_LE(ticks, 4);
}

} // namespace
} // namespace forebay::pool
