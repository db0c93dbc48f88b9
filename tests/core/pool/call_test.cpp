#include "pool/sites.h"
#include "rig.h"

#include <future>

namespace forebay::pool {
namespace {

using Calls = Rig;

TEST_F(Calls, OnlyABorrowThatMadeOneIsSettled) {
  open(1, 1);
  use_up_timing();
  EXPECT_EQ(script->settles, 0);
  const uint64_t handle = borrow();
  make_call(handle);
  release(handle);
  EXPECT_EQ(script->settles, 1);
  EXPECT_NE(borrow_hinted(key, 0), 0U);
}

TEST_F(Calls, AReturnAtOnceIsDeclinedWhileThereIsWorkToEnd) {
  open(1, 1);
  const uint64_t handle = borrow();
  {
    const Call call(handle);
    EXPECT_FALSE(give_back_at_once(handle));
    EXPECT_FALSE(call.interrupted());
  }
  script->settles_at_once = false;
  EXPECT_FALSE(give_back_at_once(handle));
  EXPECT_EQ(script->settles, 0);
  script->settles_at_once = true;
  EXPECT_TRUE(give_back_at_once(handle));
  EXPECT_EQ(script->settles, 1);
  EXPECT_EQ(status_of([&] { give_back_at_once(handle); }), FOREBAY_STALE_HANDLE);
  EXPECT_EQ(resource_of(Call(borrow())).serial, 1);
}

TEST_F(Calls, AReturnAtOnceGivesWayToWhatComesMeanwhile) {
  open(1, 1);
  const uint64_t condemned = borrow();
  make_call(condemned);
  script->while_asked_to_settle = [&] { condemn(condemned); };
  EXPECT_FALSE(give_back_at_once(condemned));
  EXPECT_EQ(status_of([&] { Call{condemned}; }), FOREBAY_CONNECTION_LOST);
  release(condemned);

  const uint64_t returned = borrow();
  make_call(returned);
  script->while_asked_to_settle = [&] { give_back(returned, false); };
  EXPECT_FALSE(give_back_at_once(returned));
  host.run_jobs();
  EXPECT_EQ(script->settles, 0);
  EXPECT_EQ(pool->stats().in_use, 0);
}

TEST_F(Calls, ADeadlineCancelsAndThenSevers) {
  settings.query_timeout = 1s;
  open(1, 1);
  const uint64_t handle = borrow();
  {
    const Call call(handle, std::nullopt);
    advance(1s - 1ns);
    EXPECT_FALSE(call.interrupted());
    advance(1ns);
    EXPECT_EQ(script->cancels, 1);
    EXPECT_EQ(call.interruption().status, FOREBAY_QUERY_TIMEOUT);
    advance(35ms);
    EXPECT_GT(script->cancels, 1) << "the first may have come before the statement was sent";
    EXPECT_EQ(script->severs, 0);
    advance(20ms);
    EXPECT_EQ(script->severs, 1);
  }
  EXPECT_EQ(status_of([&] { Call{handle}; }), FOREBAY_CONNECTION_LOST);
  release(handle);
  EXPECT_EQ(resource_of(Call(borrow())).serial, 2);
}

TEST_F(Calls, ACancelThatWorksKeepsTheConnection) {
  open(1, 1);
  const uint64_t handle = borrow();
  cancel_call(handle);
  EXPECT_EQ(host.pending(), 0U);
  {
    const Call call(handle);
    cancel_call(handle);
    host.run_jobs();
    EXPECT_EQ(call.interruption().status, FOREBAY_CANCELLED);
  }
  advance(10s);
  EXPECT_FALSE(Call(handle).interrupted());
  EXPECT_EQ(script->severs, 0);
}

TEST_F(Calls, ADeadlineNeverHitsALaterCall) {
  open(1, 1);
  const uint64_t handle = borrow();
  make_call(handle, 10ms);
  const Call later(handle);
  advance(1s);
  EXPECT_FALSE(later.interrupted());
}

TEST_F(Calls, ARollbackThatHangsIsSevered) {
  open(1, 1);
  script->while_settling = [&](Call &call) {
    call.arm_for_cleanup();
    advance(5s + 60ms);
  };
  const uint64_t handle = borrow();
  make_call(handle);
  release(handle);
  script->while_settling = nullptr;
  EXPECT_EQ(script->severs, 1);
  EXPECT_EQ(resource_of(Call(borrow())).serial, 2);
}

TEST_F(Calls, ARollbackWhoseCancelHangsTooGivesItsCapacityBack) {
  open(1, 1);
  script->while_settling = [&](Call &call) {
    call.arm_for_cleanup();
    advance_with_jobs_hanging(5s + 100ms);
  };
  const uint64_t handle = borrow();
  make_call(handle);
  release(handle);
  script->while_settling = nullptr;
  const auto hung_cancel = host.take_job();
  advance(100ms);
  EXPECT_NE(try_borrow(), 0U);
  hung_cancel();
}

TEST_F(Calls, ACancelDoesNotPutOffTheDeadline) {
  open(1, 1);
  const uint64_t handle = borrow();
  const Call call(handle, 100ms);
  advance(90ms);
  cancel_call(handle);
  advance(90ms);
  EXPECT_EQ(script->severs, 1);
}

TEST_F(Calls, AReplacementMayBeTakenBackBeforeItIsCollected) {
  settings.abandon_timeout = 1s;
  open(1, 1);
  const uint64_t handle = borrow();
  // This runs on the replacing thread, in place of its sleep.
  pool->start_wait({.timeout = 1ms}, [&] { advance(2s); });
  host.time = host.now() + 1ms;
  EXPECT_EQ(status_of([&] { Call(handle).replace_resource(); }), FOREBAY_CONNECTION_LOST);
}

TEST_F(Calls, OneLossMakesTheOthersSuspect) {
  open(3, 3);
  const auto held = borrow_many(2);
  script->dead_up_to = 3;
  Call(held[0]).report_lost();
  release_all(held);
  EXPECT_EQ(try_borrow(), 0U);
  EXPECT_GT(resource_of(Call(borrow())).serial, 3);
}

// Runs the pool's jobs and clock until a call that blocks on another thread has ended.
class BlockingCalls : public Rig {
protected:
  Error finish(const std::function<void()> &action, bool run_jobs = true) {
    auto ended = std::async(std::launch::async, [&] { return error_of(action); });
    while (ended.wait_for(100us) != std::future_status::ready) {
      run_jobs ? advance(10ms) : advance_with_jobs_hanging(10ms);
    }
    return ended.get();
  }
};

TEST_F(BlockingCalls, ADeadResourceIsReplacedUnderTheSameHandleInAFullPool) {
  open(1, 1);
  const uint64_t handle = borrow();
  const uint64_t id = id_of(handle);
  EXPECT_EQ(finish([&] { Call(handle).replace_resource(); }).status, FOREBAY_OK);
  EXPECT_NE(id_of(handle), id);
  EXPECT_EQ(resource_of(Call(handle)).serial, 2);
  EXPECT_EQ(stats().borrows, 1);
  release(handle);
  EXPECT_EQ(stats().idle, 1);
  EXPECT_EQ(script->alive, 1);
}

TEST_F(BlockingCalls, AReplacementEndsWithTheCallsDeadline) {
  open(1, 1);
  const uint64_t handle = borrow();
  script->connect_status = FOREBAY_CONNECT_FAILED;
  EXPECT_EQ(finish([&] { Call(handle, 200ms).replace_resource(); }).status, FOREBAY_QUERY_TIMEOUT);
  host.run_jobs();
  release(handle);
  script->connect_status = FOREBAY_OK;
  advance(1s);
  EXPECT_NE(borrow(), 0U);
}

TEST_F(BlockingCalls, WorkAsideGivesItsErrorOrIsLeftAtTheDeadline) {
  open(1, 1);
  const uint64_t handle = borrow();
  const auto refuse = [] { throw Error(FOREBAY_DATABASE_ERROR, "no"); };
  EXPECT_EQ(finish([&] { Call(handle).run_aside(refuse); }).status, FOREBAY_DATABASE_ERROR);

  bool ended = true;
  finish([&] { ended = Call(handle, 200ms).run_aside([] {}); }, false);
  EXPECT_FALSE(ended);
  release(handle);
  advance_with_jobs_hanging(100ms);
  EXPECT_EQ(stats().stuck, 1);
  EXPECT_EQ(stats().opening, 1) << "its capacity is back";
  EXPECT_EQ(script->alive, 1) << "but it is not closed under the worker";
}

TEST_F(BlockingCalls, NoWorkGoesAsideOnceTheCallIsSevered) {
  open(1, 1);
  Call call(borrow(), 10ms);
  advance(100ms);
  bool ran = false;
  finish([&] { EXPECT_FALSE(call.run_aside([&] { ran = true; })); });
  EXPECT_FALSE(ran);
}

using Orphans = Rig;

TEST_F(Orphans, AreReportedOnceWithWhoTookThem) {
  open(1, 1);
  const uint64_t handle = borrow({.site = register_site("app.py:7")});
  advance(50s);
  make_call(handle);
  advance(50s);
  EXPECT_TRUE(host.events.empty());
  advance(5min);
  ASSERT_EQ(host.events.size(), 1U);
  EXPECT_TRUE(contains(host.events[0], "at app.py:7")) << host.events[0];
  EXPECT_EQ(stats().leaks, 1);
}

TEST_F(Orphans, AreTakenBackAndNeverLentAgain) {
  settings.abandon_timeout = 10s;
  open(1, 1);
  const uint64_t handle = borrow();
  const Waiter waiter = wait();
  advance(10s + 100ms);
  EXPECT_EQ(status_of([&] { Call{handle}; }), FOREBAY_STALE_HANDLE);
  EXPECT_EQ(status_of([&] { release(handle); }), FOREBAY_STALE_HANDLE);
  EXPECT_EQ(resource_of(Call(outcome(waiter))).serial, 2);
}

TEST_F(Orphans, AreNeitherLongCallsNorExposedBorrows) {
  settings.abandon_timeout = 10s;
  open(2, 2);
  const auto held = borrow_many(2);
  Call(held[0]).expose();
  {
    const Call long_query(held[1]);
    advance(5min);
  }
  advance(9s);
  EXPECT_EQ(stats().reclaimed, 0);
  EXPECT_EQ(stats().in_use, 2);
}

} // namespace
} // namespace forebay::pool
