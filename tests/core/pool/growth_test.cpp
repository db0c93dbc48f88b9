#include "rig.h"

namespace forebay::pool {
namespace {

using Growth = Rig;

TEST_F(Growth, PreWarmsSeveralAtATimeAndIsThenReady) {
  settings.min_size = 2;
  settings.prewarm = 6;
  open_cold();
  EXPECT_EQ(host.pending(), 4U);
  EXPECT_EQ(status_of([&] { pool->wait_ready(0s); }), FOREBAY_TIMEOUT);
  host.run_jobs();
  EXPECT_EQ(stats().size, 6);
  EXPECT_EQ(stats().ready, 1);
  EXPECT_TRUE(host.events.empty());
}

TEST_F(Growth, WithNoMinimumIsReadyAndConnectsOnlyOnDemand) {
  open(0, 3);
  EXPECT_EQ(stats().ready, 1);
  EXPECT_EQ(try_borrow(), 0U);
  EXPECT_EQ(host.pending(), 0U);
  const auto held = borrow_many(3);
  const Waiter fourth = wait();
  host.run_jobs();
  EXPECT_EQ(outcome(fourth), 0U);
  EXPECT_EQ(script->made, 3);
  EXPECT_TRUE(physical_of(held[0]).is_new);
  release(held[0]);
  EXPECT_FALSE(physical_of(outcome(fourth)).is_new);
}

TEST_F(Growth, AWaiterCountsOnAPreWarmingConnect) {
  open_cold();
  const Waiter waiter = wait();
  host.run_jobs();
  EXPECT_NE(outcome(waiter), 0U);
  EXPECT_EQ(script->made, 1);
}

TEST_F(Growth, AConnectOutlivesTheCallerThatGaveUp) {
  open(0, 1);
  EXPECT_EQ(failure(wait({.timeout = 0s})).status, FOREBAY_TIMEOUT);
  host.run_jobs();
  EXPECT_NE(try_borrow(), 0U);
}

TEST_F(Growth, OpensWhileTheServerIsDownAndFillsWhenItComesUp) {
  script->connect_status = FOREBAY_CONNECT_FAILED;
  open(3, 5);
  advance(10s);
  EXPECT_GT(script->tries, 10);
  EXPECT_LT(script->tries, 35);
  EXPECT_EQ(host.events.size(), 1U);
  EXPECT_TRUE(contains(error_of([&] { pool->wait_ready(0s); }).message, "the driver's words"));
  script->connect_status = FOREBAY_OK;
  advance(1s);
  EXPECT_EQ(stats().size, 3);
  EXPECT_EQ(stats().ready, 1);
}

TEST_F(Growth, ARefusedLoginFailsItsWaitersAndBacksOff) {
  script->logs_in = true;
  script->connect_status = FOREBAY_LOGIN_REFUSED;
  settings.prewarm = settings.min_size = 5;
  open_cold();
  const Waiter first = wait();
  const Waiter second = wait();
  host.run_jobs();
  EXPECT_EQ(failure(first).status, FOREBAY_LOGIN_REFUSED);
  EXPECT_EQ(failure(second).status, FOREBAY_LOGIN_REFUSED);
  EXPECT_EQ(failure(wait()).status, FOREBAY_LOGIN_REFUSED);
  EXPECT_EQ(status_of([&] { pool->wait_ready(1h); }), FOREBAY_LOGIN_REFUSED);
  EXPECT_EQ(script->tries, 1);
  advance(1min);
  EXPECT_LE(script->tries, 7);
  EXPECT_EQ(stats().timeouts, 0);
}

TEST_F(Growth, ANewSecretEndsTheBackOff) {
  script->connect_status = FOREBAY_LOGIN_REFUSED;
  open(1, 1);
  script->connect_status = FOREBAY_OK;
  EXPECT_EQ(failure(wait()).status, FOREBAY_LOGIN_REFUSED);
  ++script->secret_version;
  EXPECT_NE(borrow(), 0U);
}

TEST_F(Growth, AConnectPastItsDeadlineStopsCounting) {
  settings.max_size = 1;
  open_cold();
  const auto hung = host.take_job();
  const Waiter waiter = wait();
  advance(9s);
  EXPECT_EQ(outcome(waiter), 0U);
  advance(2s);
  EXPECT_NE(outcome(waiter), 0U);
  EXPECT_EQ(stats().stuck, 1);
  hung();
  host.run_jobs();
  EXPECT_EQ(stats().stuck, 0);
  EXPECT_EQ(script->alive, 1);
}

TEST_F(Growth, StuckCallsAreCapped) {
  settings.max_size = 2;
  open_cold();
  advance_with_jobs_hanging(1h);
  EXPECT_EQ(host.pending(), 34U);
  advance(1s);
  EXPECT_EQ(stats().size, 1);
}

TEST_F(Growth, DiscardClosesAndTheMinimumComesBack) {
  open(1, 1);
  const uint64_t handle = borrow();
  const uint64_t id = id_of(handle);
  give_back(handle, true);
  host.run_jobs();
  EXPECT_EQ(stats().closed, 1);
  EXPECT_NE(id_of(try_borrow()), id);
}

TEST_F(Growth, ABorrowerWaitsBrieflyForAResetBeforeThePoolGrows) {
  script->settled = Settled::needs_reset;
  open(1, 2);
  uint64_t handle = borrow();
  make_call(handle);
  release(handle);
  const Waiter impatient = wait({.timeout = 0s});
  host.run_jobs();
  handle = outcome(impatient);
  EXPECT_NE(handle, 0U);
  EXPECT_EQ(script->made, 1);

  make_call(handle);
  release(handle);
  const auto slow_reset = host.take_job();
  const Waiter waiter = wait();
  advance(100ms);
  EXPECT_NE(outcome(waiter), 0U);
  EXPECT_EQ(script->made, 2);
  slow_reset();
}

TEST_F(Growth, WhatCannotBeResetIsReplaced) {
  script->settled = Settled::needs_reset;
  script->can_reset = false;
  open(0, 2);
  const uint64_t handle = borrow();
  make_call(handle);
  release(handle);
  host.run_jobs();
  EXPECT_EQ(stats().size, 1);
  EXPECT_EQ(script->made, 2);
  EXPECT_TRUE(host.events.empty());
}

} // namespace
} // namespace forebay::pool
