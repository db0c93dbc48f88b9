#include "fleet.h"

#include <gmock/gmock.h>

namespace forebay::cluster {
namespace {

using Events = std::vector<std::string>;

class Failure : public Fleet {
protected:
  void settle(int nodes, int64_t min_size, int64_t max_size) {
    open(nodes, min_size, max_size);
    advance(2s);
    events.clear();
  }

  uint64_t borrow_on(int node) {
    const auto handles = borrow_many(pool().stats().idle);
    const uint64_t wanted = *std::ranges::find(handles, node, node_of);
    for (const uint64_t handle : handles) {
      if (handle != wanted) {
        pool::release(handle);
      }
    }
    return wanted;
  }
};

TEST_F(Failure, ADeadNodeIsFoundWithNoRequestAndTakenBackWhenItReturns) {
  settle(3, 12, 12);
  server(1).kill();
  advance(1200ms);
  EXPECT_EQ(spread(3), (Counts{6, 0, 6}));
  advance(10s);
  server(1).listens = true;
  advance(6s);
  EXPECT_EQ(spread(3), (Counts{4, 4, 4}));
  EXPECT_EQ(events, (Events{"1 down", "1 up"}));
  EXPECT_EQ(most_sessions, 12);
}

TEST_F(Failure, ALongOutageCostsFewTries) {
  settle(2, 4, 8);
  server(1).kill();
  advance(5min);
  EXPECT_THAT(server(1).connects.size(), testing::AllOf(testing::Gt(10U), testing::Lt(45U)));
  EXPECT_EQ(server(0).connects.size(), 4U);
}

TEST_F(Failure, OneKilledSessionTakesNoNodeOut) {
  settle(2, 6, 6);
  const uint64_t handle = borrow_on(1);
  pool::Call(handle).report_lost();
  pool::release(handle);
  advance(5s);
  EXPECT_EQ(spread(2), (Counts{3, 3}));
  EXPECT_EQ(connects(), 7U);
  EXPECT_EQ(events, Events{});
}

TEST_F(Failure, AnUpkeepDoesNotPassForACheckOfTheRole) {
  settle(1, 1, 1);
  const uint64_t handle = borrow();
  pool::slot_of(handle).member->suspect = true;
  pool::Call(handle).ask_for_upkeep();
  server(0).writable = false;
  pool::release(handle);
  host.run_jobs();
  const auto wait = pool().start_wait({}, nullptr);
  host.run_jobs();
  EXPECT_EQ(pool().finish_wait(*wait, 0s), 0U);
}

TEST_F(Failure, ALostConnectionIsReplacedOnlyOnce) {
  settle(2, 6, 20);
  const uint64_t handle = borrow_on(1);
  pool::Call(handle).report_lost();
  node_down(1);
  pool::release(handle);
  advance(5s);
  EXPECT_EQ(spread(2), (Counts{6, 0}));
}

TEST_F(Failure, ConnectsThatNeverEndStopOnlyTheirOwnNode) {
  settings.connect_timeout = 1s;
  server(1).frozen = server(1).ignores_timeouts = true;
  settle(2, 2, 4);
  for (int round = 0; round < 40; ++round) {
    node_up(1);
    advance(2s);
  }
  EXPECT_EQ(server(1).connects.size(), 36U);
  borrow_many(4);
  EXPECT_EQ(spread(2), (Counts{4, 0}));
}

TEST_F(Failure, ANodeAtItsConnectionLimitStaysUp) {
  server(1).most_sessions = 2;
  settle(2, 10, 12);
  const auto handles = borrow_many(10);
  advance(20s);
  EXPECT_EQ(spread(2), (Counts{8, 2}));
  EXPECT_EQ(events, Events{});
}

TEST_F(Failure, WorkOnASilentNodeIsCutAfterTheValidationTimeout) {
  settle(2, 6, 6);
  const pool::Call call(borrow_on(1));
  server(1).frozen = true;
  advance(2100ms);
  for (const uint64_t handle : borrow_many(2)) {
    EXPECT_EQ(node_of(handle), 0);
    pool::release(handle);
  }
  advance(2s);
  EXPECT_EQ(server(1).severed, 0);
  advance(3s);
  EXPECT_EQ(server(1).severed, 3);
  EXPECT_EQ(events, Events{"1 down"});
}

TEST_F(Failure, WorkIsCutPromptlyOnANodeThatWentDownForItsSilence) {
  settings.validation_timeout = 1s;
  settle(2, 6, 6);
  const pool::Call call(borrow_on(1));
  server(1).frozen = true;
  advance(7s);
  EXPECT_EQ(server(1).severed, 3);
}

TEST_F(Failure, ASilentNodeIsFoundWhenEveryConnectionHangsOnIt) {
  settle(1, 1, 1);
  const pool::Call call(borrow());
  server(0).frozen = true;
  advance(8s);
  EXPECT_EQ(server(0).severed, 1);
}

TEST_F(Failure, ALongQueryIsNotCut) {
  settle(2, 4, 4);
  const pool::Call first(borrow_on(1));
  const pool::Call second(borrow_on(1));
  advance(5min);
  EXPECT_EQ(server(1).severed, 0);
  EXPECT_EQ(events, Events{});
  EXPECT_EQ(most_sessions, 4);
  EXPECT_LT(connects(), 40U);
}

TEST_F(Failure, AShortFreezeCutsNothing) {
  settle(2, 6, 6);
  const pool::Call call(borrow_on(1));
  server(1).frozen = true;
  advance(4s);
  server(1).frozen = false;
  advance(20s);
  EXPECT_EQ(server(1).severed, 0);
  EXPECT_EQ(spread(2), (Counts{3, 3}));
  EXPECT_EQ(events, Events{});
}

TEST_F(Failure, ASilentNodeDelaysTheStartOnlyBriefly) {
  server(0).frozen = server(1).frozen = true;
  open(3, 1, 1);
  const Time began = host.now();
  EXPECT_EQ(node_of(borrow()), 2);
  EXPECT_LE(host.now() - began, 4100ms);
}

TEST_F(Failure, SlowLoginsAreLearnt) {
  server(0).login_time = 7s;
  open(1, 3, 3);
  advance(22s);
  EXPECT_EQ(pool().stats().size, 3);
}

TEST_F(Failure, ThePoolFollowsAPromotionWithinMoments) {
  server(1).writable = server(2).writable = false;
  settle(3, 4, 4);
  ASSERT_EQ(spread(3), (Counts{4, 0, 0}));
  server(0).kill();
  advance(7s);
  server(2).writable = true;
  const Time promoted = host.now();
  EXPECT_EQ(node_of(borrow()), 2);
  EXPECT_LE(host.now() - promoted, 30ms);
}

TEST_F(Failure, ADemotedPrimaryIsTakenOutThoughItAnswersAndIsAlwaysBusy) {
  server(1).writable = false;
  settle(2, 1, 1);
  server(0).writable = false;
  server(1).writable = true;
  uint64_t handle = borrow();
  for (int round = 0; round < 120; ++round) {
    advance(10ms);
    pool::release(handle);
    handle = borrow();
  }
  EXPECT_EQ(node_of(handle), 1);
}

TEST_F(Failure, ReplicasAreChosenByRole) {
  options.node_role = pool::Role::replica;
  server(1).writable = server(2).writable = false;
  settle(3, 6, 8);
  EXPECT_EQ(spread(3), (Counts{0, 3, 3}));
}

TEST_F(Failure, AFlappingNodeIsKeptOutLongerEachTime) {
  settle(2, 4, 4);
  for (int round = 0; round < 60; ++round) {
    server(1).kill();
    advance(1500ms);
    server(1).listens = true;
    advance(1500ms);
  }
  EXPECT_THAT(std::ranges::count(events, "1 up"), testing::AllOf(testing::Gt(2), testing::Lt(15)));
}

TEST_F(Failure, OneNodeThatRefusesTheLoginFailsNoBorrower) {
  settle(1, 1, 10);
  server(1).refuses_logins = true;
  node_up(1);
  for (const uint64_t handle : borrow_many(10)) {
    EXPECT_EQ(node_of(handle), 0);
  }
  EXPECT_EQ(events, Events{"1 down"});
}

TEST_F(Failure, AWrongPasswordIsTriedOnceNotOnEveryNode) {
  for (const int node : {0, 1, 2}) {
    server(node).refuses_logins = true;
  }
  open(3, 3, 3);
  EXPECT_EQ(pool::status_of([&] { borrow(); }), FOREBAY_LOGIN_REFUSED);
  EXPECT_EQ(connects(), 1U);
}

TEST_F(Failure, ATimeoutSaysWhatIsWrongWithEachNode) {
  server(0).kill();
  server(1).writable = false;
  open(2, 1, 2);
  const Error error = pool::error_of([&] { borrow({.timeout = 1s}); });
  EXPECT_EQ(error.status, FOREBAY_TIMEOUT);
  EXPECT_THAT(error.message, testing::HasSubstr("10.0.0.1:5432: the driver's words"));
  EXPECT_THAT(error.message, testing::HasSubstr("10.0.0.2:5432: it has another role"));
}

} // namespace
} // namespace forebay::cluster
