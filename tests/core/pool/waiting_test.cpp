#include "pool/sites.h"
#include "rig.h"

namespace forebay::pool {
namespace {

using Waiting = Rig;

TEST_F(Waiting, IsServedInOrder) {
  open(1, 1);
  uint64_t handle = borrow();
  std::vector<Waiter> waiters(5);
  for (Waiter &waiter : waiters) {
    waiter = wait();
  }
  for (const Waiter &waiter : waiters) {
    EXPECT_EQ(outcome(waiter), 0U);
    release(handle);
    EXPECT_EQ(try_borrow(), 0U);
    handle = outcome(waiter);
    ASSERT_NE(handle, 0U);
  }
  EXPECT_EQ(stats().borrows, 6);
  EXPECT_EQ(stats().waits, 6 - 1);
}

TEST_F(Waiting, EndsAtItsTimeoutOrNever) {
  open(1, 1);
  borrow();
  EXPECT_EQ(failure(wait({.timeout = 0s})).status, FOREBAY_TIMEOUT);
  const Waiter usual = wait();
  const Waiter brief = wait({.timeout = 7ms});
  const Waiter patient = wait({.timeout = kForever});
  advance(7ms - 1ns);
  EXPECT_EQ(stats().waiting, 3);
  advance(1ns);
  EXPECT_EQ(failure(brief).status, FOREBAY_TIMEOUT);
  advance(30s);
  EXPECT_EQ(failure(usual).status, FOREBAY_TIMEOUT);
  advance(10min);
  EXPECT_EQ(outcome(patient), 0U);
  EXPECT_EQ(stats().timeouts, 3);
}

TEST_F(Waiting, IsRefusedPastMaxWaiting) {
  settings.max_waiting = 2;
  open(1, 1);
  borrow();
  wait();
  wait();
  EXPECT_EQ(failure(wait()).status, FOREBAY_TOO_MANY_WAITERS);
  EXPECT_EQ(stats().waiting, 2);
}

TEST_F(Waiting, CallsBackOnceAndUnderNoLock) {
  open(1, 1);
  const uint64_t handle = borrow();
  std::vector<int64_t> in_use;
  const Waiter waiter = pool->start_wait({}, [&] { in_use.push_back(stats().in_use); });
  release(handle);
  pool->cancel_wait(*waiter);
  EXPECT_EQ(in_use, std::vector<int64_t>{1});
}

TEST_F(Waiting, CallbacksThatServeOneAnotherDoNotNest) {
  open(1, 1);
  const uint64_t handle = borrow();
  std::vector<Waiter> waiters(100);
  int depth = 0;
  int deepest = 0;
  for (Waiter &waiter : waiters) {
    waiter = pool->start_wait({}, [&] {
      deepest = std::max(deepest, ++depth);
      release(outcome(waiter));
      --depth;
    });
  }
  release(handle);
  EXPECT_EQ(stats().borrows, 101);
  EXPECT_EQ(deepest, 1);
}

TEST_F(Waiting, IsNotForASlowConnectWhileAnIdleOneNeedsOnlyACheck) {
  open(1, 2);
  advance(1s);
  settings.min_size = 2;
  reconfigure();
  const auto slow_connect = host.take_job();
  EXPECT_NE(borrow(), 0U);
  slow_connect();
}

TEST_F(Waiting, IsInOrderAcrossLoginsThoughEveryReturnNeedsAReset) {
  script->settled = Settled::needs_reset;
  open(1, 1);
  const uint64_t handle = borrow();
  const LoginView ann{"ann", "a"};
  const Waiter older = wait({.login = ann});
  const Waiter newer = wait();
  make_call(handle);
  release(handle);
  host.run_jobs();
  EXPECT_NE(outcome(older), 0U);
  EXPECT_EQ(outcome(newer), 0U);
}

TEST_F(Waiting, MayBeGivenUpWhileAResetRunsForItsLabels) {
  open(0, 1);
  const LoginView ann{"ann", "a"};
  for (int round = 0; round < 200; ++round) { // enough for unused labels to be forgotten
    const uint64_t handle = borrow({.login = ann});
    Call(handle).resource().labels = {{"role", "held"}};
    release(handle);
    const std::string role = std::to_string(round);
    pool->cancel_wait(*wait({.login = ann, .labels = std::vector<LabelView>{{"role", role}}}));
    host.run_jobs();
  }
  EXPECT_EQ(stats().resets, 200);
}

TEST_F(Waiting, ATimeoutNamesTheHolders) {
  open(1, 1);
  borrow({.site = register_site("orders.c:41")});
  advance(12s);
  const std::string message = failure(wait({.timeout = 0s})).message;
  EXPECT_TRUE(contains(message, "all 1 are busy")) << message;
  EXPECT_TRUE(contains(message, std::to_string(thread_id()) + " at orders.c:41, held for 12 s"))
      << message;
}

TEST_F(Waiting, ATimeoutGivesTheDriversWords) {
  script->connect_status = FOREBAY_CONNECT_FAILED;
  open(1, 1);
  const Waiter waiter = wait();
  advance(30s);
  const Error error = failure(waiter);
  EXPECT_EQ(error.status, FOREBAY_TIMEOUT);
  EXPECT_TRUE(contains(error.message, "unreachable: the driver's words")) << error.message;
}

TEST_F(Waiting, ARepeatedBorrowNeedsOnlyTheFastPaths) {
  open(3, 3);
  use_up_timing();
  for (int round = 0; round < 100; ++round) {
    ASSERT_TRUE(return_untouched(borrow_hinted(key, 0)));
  }
  EXPECT_EQ(borrow_hinted(key + 8, 0), 0U) << "another pool, with the same hint";
  EXPECT_EQ(stats().borrows, kTimedPerTick + 100);
}

} // namespace
} // namespace forebay::pool
