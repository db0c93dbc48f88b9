#include "pool/state.h"
#include "rig.h"

#include <numeric>
#include <random>

namespace forebay::pool {
namespace {

class Measuring : public Rig {
protected:
  Measures measures() { return pool->readings().measures; }
  Condition condition() { return pool->readings().condition; }
  int64_t closes(Ending ending) { return measures().closes[static_cast<size_t>(ending)]; }

  void hold_for(Duration span) {
    const uint64_t handle = try_borrow();
    ASSERT_NE(handle, 0U);
    advance(span);
    release(handle);
  }

  // As a listener does.
  void monitor(Duration span, bool jobs_hang = false) {
    for (Duration passed{}; passed < span; passed += 1s) {
      pool->probe();
      jobs_hang ? advance_with_jobs_hanging(1s) : advance(1s);
    }
  }
};

int64_t count_above(const Histogram &histogram, double seconds) {
  const auto first = std::ranges::lower_bound(kBounds, seconds) - kBounds.begin() + 1;
  return std::accumulate(histogram.buckets.begin() + first, histogram.buckets.end(), int64_t{0});
}

TEST_F(Measuring, EveryBorrowOfAQuietPoolIsTimed) {
  open(1, 1);
  for (int round = 0; round < 200; ++round) {
    hold_for(round % 2 == 0 ? 3ms : 20ms);
  }
  EXPECT_EQ(measures().use.count, 200);
  EXPECT_NEAR(measures().use.sum, 2.3, 1e-9);
  EXPECT_EQ(count_above(measures().use, 0.01), 100);
}

TEST_F(Measuring, ASampleStandsForTheFastBorrows) {
  open(1, 1);
  std::mt19937 random(1);
  for (int round = 0; round < 100'000; ++round) {
    hold_for(random() % 10 == 0 ? 300us : 20us);
  }
  advance(kTick);
  const Histogram use = measures().use;
  EXPECT_EQ(use.count, 100'000);
  EXPECT_NEAR(count_above(use, 1e-4), 10'000, 1500);
  EXPECT_NEAR(use.sum, 4.8, 0.5);
}

TEST_F(Measuring, NoLongHoldIsMissedOrMultiplied) {
  open(1, 1);
  for (int round = 0; round < 20; ++round) {
    for (int fast = 0; fast < round * 20; ++fast) {
      hold_for(1us);
    }
    hold_for(300ms);
  }
  advance(kTick);
  EXPECT_EQ(measures().use.count, stats().borrows);
  EXPECT_EQ(count_above(measures().use, 1e-5), 20);
  EXPECT_NEAR(measures().use.sum, 6, 0.5);
}

TEST_F(Measuring, OneSlowHoldDoesNotStandForABurstOfFastOnes) {
  open(1, 1);
  hold_for(20ms);
  for (int fast = 0; fast < 20'000; ++fast) {
    hold_for(1us);
  }
  advance(kTick);
  EXPECT_EQ(measures().use.count, 20'001);
  EXPECT_LT(measures().use.sum, 0.1);
}

TEST_F(Measuring, WaitsAndConnectsAreExact) {
  open(0, 1);
  const Waiter first = wait();
  advance_with_jobs_hanging(30ms);
  host.run_jobs();
  const Waiter second = wait();
  advance(2s);
  release(outcome(first));
  release(outcome(second));
  hold_for(1ms);
  EXPECT_EQ(measures().wait.count, 3);
  EXPECT_EQ(measures().wait.buckets[0], 1);
  EXPECT_NEAR(measures().wait.sum, 2.03, 1e-9);
  EXPECT_EQ(measures().connect.count, 1);
  EXPECT_NEAR(measures().connect.sum, 0.03, 1e-9);
}

TEST_F(Measuring, EachCloseHasItsReason) {
  open(1, 2);
  release_all(borrow_many(2));
  const auto expect_one = [&](Ending ending, Duration span = 1s) {
    advance(span);
    EXPECT_EQ(closes(ending), 1) << kEndingNames[static_cast<size_t>(ending)];
  };
  settings.max_size = 1;
  reconfigure();
  expect_one(Ending::surplus);
  give_back(borrow(), true);
  expect_one(Ending::discarded);
  pool->refresh();
  expect_one(Ending::refresh);
  pool->purge();
  expect_one(Ending::purge);
  script->dead_up_to = script->made.load();
  expect_one(Ending::lost, 3min);
  expect_one(Ending::idle, 11min);
  settings.max_lifetime = 10min;
  settings.idle_timeout = kForever;
  reconfigure();
  expect_one(Ending::lifetime, 10min);
  status_of([&] { pool->close(0s); });
  expect_one(Ending::pool_closed);
  EXPECT_EQ(stats().closed, 8);
}

TEST_F(Measuring, HoldersAreListedLongestFirst) {
  open(3, 3);
  const uint64_t first = borrow();
  advance(5s);
  make_call(first);
  const uint64_t second = borrow();
  advance(1s);
  const Call running(second);
  pool->look([&](const State &state) {
    const auto holdings = list_holdings(state, 10);
    ASSERT_EQ(holdings.size(), 2U);
    EXPECT_EQ(holdings[0].connection, id_of(first));
    EXPECT_EQ(holdings[0].held, 6s);
    EXPECT_EQ(holdings[0].unused, 1s - kTick);
    EXPECT_FALSE(holdings[0].in_call);
    EXPECT_TRUE(holdings[1].in_call);
  });
}

TEST_F(Measuring, ADeadServerIsNoticedWithoutTraffic) {
  open(8, 8);
  monitor(3s);
  EXPECT_EQ(condition(), Condition::ready);
  script->dead_up_to = script->made.load();
  script->connect_status = FOREBAY_CONNECT_FAILED;
  monitor(2s);
  EXPECT_EQ(condition(), Condition::unreachable);
  script->connect_status = FOREBAY_OK;
  monitor(2s);
  EXPECT_EQ(condition(), Condition::ready);
  EXPECT_EQ(stats().borrows, 0);
}

TEST_F(Measuring, ASilentServerIsNoticedWithoutTraffic) {
  open(1, 1);
  monitor(3s, true);
  EXPECT_EQ(condition(), Condition::unreachable);
  monitor(1s);
  EXPECT_EQ(condition(), Condition::ready);
}

TEST_F(Measuring, APoolWithNoConnectionTriesOne) {
  script->connect_status = FOREBAY_CONNECT_FAILED;
  open(0, 2);
  monitor(1s);
  EXPECT_EQ(condition(), Condition::unreachable);
}

TEST_F(Measuring, APoolWithNoLoginOfItsOwnIsTriedOnceAndIsReady) {
  script->connect_status = FOREBAY_LOGIN_REFUSED;
  open(0, 2);
  monitor(100s);
  EXPECT_EQ(condition(), Condition::ready);
  EXPECT_EQ(script->tries, 1);
}

TEST_F(Measuring, ABusyPoolIsReadyEvenIfTheServerTakesNoMore) {
  open(1, 2);
  borrow();
  script->connect_status = FOREBAY_CONNECT_FAILED;
  const Waiter waiter = wait();
  monitor(10s);
  EXPECT_EQ(condition(), Condition::ready);
}

TEST_F(Measuring, ADrainedPoolOpensNothingUntilItIsResumed) {
  open(2, 2);
  const uint64_t handle = borrow();
  pool->drain();
  const Waiter waiter = wait();
  release(handle);
  monitor(5s);
  EXPECT_EQ(stats().size, 0);
  EXPECT_EQ(condition(), Condition::drained);
  pool->set_suspended(false);
  host.run_jobs();
  EXPECT_NE(outcome(waiter), 0U);
  EXPECT_EQ(stats().size, 2);
}

} // namespace
} // namespace forebay::pool
