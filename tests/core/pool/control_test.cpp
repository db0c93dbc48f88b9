#include "rig.h"

namespace forebay::pool {
namespace {

using Control = Rig;

TEST_F(Control, ALowerMaximumClosesIdleOnesNowAndLentOnesOnReturn) {
  open(0, 6);
  auto held = borrow_many(6);
  release(held.back());
  held.pop_back();
  settings.max_size = 2;
  reconfigure();
  host.run_jobs();
  EXPECT_EQ(stats().size, 5);
  release_all(held);
  host.run_jobs();
  EXPECT_EQ(stats().size, 2);
}

TEST_F(Control, NewAgesApplyToOpenConnections) {
  open(1, 1);
  settings.max_lifetime = 5s;
  reconfigure();
  advance(6s);
  EXPECT_EQ(script->made, 2);
}

TEST_F(Control, RefreshReplacesAllWithOneAlwaysToLend) {
  for (const int64_t max_size : {3, 4}) {
    open(3, max_size);
    const auto before = ids_of_all();
    pool->refresh();
    while (host.pending() > 0) {
      EXPECT_LE(script->alive, max_size);
      EXPECT_GE(stats().idle, max_size - 1);
      host.take_job()();
    }
    EXPECT_EQ(stats().size, 3);
    EXPECT_GT(*ids_of_all().begin(), *before.rbegin());
    status_of([&] { pool->close(0s); });
    host.run_jobs();
    key = new_pool_key();
  }
}

TEST_F(Control, RefreshReachesLentOnesAndSparesAllIfConnectsFail) {
  open(2, 3);
  const uint64_t held = borrow();
  script->connect_status = FOREBAY_CONNECT_FAILED;
  pool->refresh();
  advance(10s);
  EXPECT_EQ(stats().closed, 0);
  script->connect_status = FOREBAY_OK;
  advance(1s);
  release(held);
  host.run_jobs();
  EXPECT_EQ(stats().closed, 2);
  EXPECT_EQ(stats().size, 2);
}

TEST_F(Control, RefreshReachesAFullPoolWhoseReturnsAllNeedAReset) {
  script->settled = Settled::needs_reset;
  open(1, 1);
  const uint64_t handle = borrow();
  const Waiter waiter = wait();
  pool->refresh();
  make_call(handle);
  release(handle);
  host.run_jobs();
  EXPECT_EQ(resource_of(Call(outcome(waiter))).serial, 2);
}

TEST_F(Control, AfterPurgeNoOldOneIsLent) {
  open(2, 2);
  const uint64_t held = borrow();
  pool->purge();
  release(held);
  EXPECT_EQ(try_borrow(), 0U);
  EXPECT_GT(resource_of(Call(borrow())).serial, 2);
}

TEST_F(Control, AConnectBegunUnderOldOptionsIsNotLent) {
  open_cold();
  const auto other = std::make_shared<Script>();
  pool->configure(settings, fake_adapter(other), Pool::Existing::go);
  EXPECT_EQ(resource_of(Call(borrow())).script, other);
}

TEST_F(Control, SuspendMakesBorrowersWaitUntilResume) {
  open(2, 2);
  release(borrow());
  const uint64_t held = try_borrow();
  pool->set_suspended(true);
  release(held);
  EXPECT_EQ(try_borrow(), 0U);
  EXPECT_TRUE(contains(failure(wait({.timeout = 0s})).message, "suspended"));
  const Waiter waiter = wait();
  advance(100ms);
  EXPECT_EQ(outcome(waiter), 0U);
  pool->set_suspended(false);
  EXPECT_NE(outcome(waiter), 0U);
}

TEST_F(Control, ClosingALargePoolTakesFewWorkers) {
  open(500, 500);
  EXPECT_EQ(status_of([&] { pool->close(0s); }), FOREBAY_TIMEOUT);
  EXPECT_EQ(host.pending(), 16U);
  host.run_jobs();
  EXPECT_EQ(status_of([&] { pool->close(0s); }), FOREBAY_OK);
}

} // namespace
} // namespace forebay::pool
