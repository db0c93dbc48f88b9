#include "fleet.h"

#include <gmock/gmock.h>

namespace forebay::cluster {
namespace {

class Balance : public Fleet {};

TEST_F(Balance, ConnectionsSpreadEvenlyWithNoneWasted) {
  open(3, 30, 30);
  advance(5s);
  EXPECT_EQ(spread(3), (Counts{10, 10, 10}));
  EXPECT_EQ(connects(), 30U);
}

TEST_F(Balance, ANewNodeTakesItsShareWithinMaxSize) {
  for (const int node : {0, 1, 2}) {
    server(node).login_time = 10ms;
  }
  open(2, 150, 150);
  advance(2s);
  ASSERT_EQ(spread(3), (Counts{75, 75, 0}));
  node_up(2);
  advance(1500ms);
  EXPECT_EQ(spread(3), (Counts{50, 50, 50}));
  advance(10s);
  EXPECT_EQ(most_sessions, 150);
  EXPECT_EQ(connects(), 200U);
}

TEST_F(Balance, MovingKeepsTheSizeOfAPoolThatHasRoom) {
  open(2, 1, 100);
  std::ranges::for_each(borrow_many(12), pool::release);
  node_up(2);
  advance(2s);
  EXPECT_EQ(spread(3), (Counts{4, 4, 4}));
}

TEST_F(Balance, LentConnectionsMoveWhenTheyComeBack) {
  open(2, 6, 6);
  const auto handles = borrow_many(6);
  node_up(2);
  advance(3s);
  EXPECT_EQ(spread(3), (Counts{3, 3, 0}));
  std::ranges::for_each(handles, pool::release);
  advance(1s);
  EXPECT_EQ(spread(3), (Counts{2, 2, 2}));
}

TEST_F(Balance, APoolThatIsNeverIdleRebalancesToo) {
  open(2, 6, 6);
  auto handles = borrow_many(6);
  node_up(2);
  for (int round = 0; round < 200; ++round) {
    uint64_t &handle = handles[round % handles.size()];
    pool::release(handle);
    handle = borrow();
    advance(10ms);
  }
  EXPECT_EQ(spread(3), (Counts{2, 2, 2}));
  EXPECT_EQ(most_sessions, 6);
}

TEST_F(Balance, OtherLoginsMoveAsThemselves) {
  const pool::Request ann{.login = pool::LoginView{"ann", "secret"}};
  open(2, 0, 6);
  std::vector<uint64_t> handles(6);
  std::ranges::generate(handles, [&] { return borrow(ann); });
  std::ranges::for_each(handles, pool::release);
  node_up(2);
  advance(2s);
  EXPECT_EQ(spread(3), (Counts{2, 2, 2}));
  std::ranges::generate(handles, [&] { return borrow(ann); });
  EXPECT_EQ(connects(), 8U);
}

TEST_F(Balance, ALoginAtItsCapHoldsUpNoOtherLoginsMoves) {
  const pool::Request ann{.login = pool::LoginView{"ann", "secret"}};
  settings.max_per_identity = 4;
  open(2, 0, 20);
  borrow_many(4);
  node_down(0, true);
  std::vector<uint64_t> handles(4);
  std::ranges::generate(handles, [&] { return borrow(ann); });
  std::ranges::for_each(handles, pool::release);
  node_up(2);
  advance(3s);
  EXPECT_EQ(spread(3), (Counts{2, 3, 3}));
}

TEST_F(Balance, ConcurrentBorrowsSpreadOverANewNodeToo) {
  open(2, 300, 300);
  node_up(2);
  advance(3s);
  Counts lent(3);
  for (const uint64_t handle : borrow_many(9)) {
    ++lent.at(node_of(handle));
  }
  EXPECT_EQ(lent, (Counts{3, 3, 3}));
}

TEST_F(Balance, AThreadThatIsAlwaysBorrowingVisitsEveryNode) {
  open(3, 3, 3);
  Counts lent(3);
  for (int round = 0; round < 300; ++round) {
    const uint64_t handle = borrow();
    ++lent.at(node_of(handle));
    advance(10ms);
    pool::release(handle);
  }
  EXPECT_THAT(lent, testing::Each(testing::Gt(75)));
}

TEST_F(Balance, ProbesDoNotKeepSpareConnectionsFromAgeingOut) {
  settings.idle_timeout = 20s;
  settings.reap_interval = 5s;
  open(2, 2, 20);
  std::ranges::for_each(borrow_many(20), pool::release);
  for (int round = 0; round < 400; ++round) {
    pool::release(borrow());
    advance(100ms);
  }
  EXPECT_EQ(spread(2), (Counts{1, 1}));
}

} // namespace
} // namespace forebay::cluster
