#include "pool/share.h"
#include "world.h"

#include <future>

namespace forebay::txn {
namespace {

using Scopes = WorldTest;

uint64_t begin_inside(uint64_t outer) { return begin_scope(outer, FOREBAY_TXN_REQUIRED, kForever); }

TEST_F(Scopes, OneResourceNeedsNoLog) {
  std::vector<std::string> steps;
  process.on_step = [&](const std::string &name) {
    steps.push_back(name);
    return Process::Fault::none;
  };
  const uint64_t scope = begin_inside(0);
  process.add(scope, 0, 5);
  process.add(scope, 1, 0);
  end_scope(scope, true);
  EXPECT_EQ(steps, std::vector<std::string>{"commit a"});
}

TEST_F(Scopes, AJoinedScopeThatFailedOrIsOpenStopsTheCommit) {
  for (const bool is_left_open : {false, true}) {
    const uint64_t outer = begin_inside(0);
    const uint64_t inner = begin_inside(outer);
    process.add(inner, 0, 5, Enlisting::local);
    if (!is_left_open) {
      end_scope(inner, false);
    }
    EXPECT_EQ(status_of([&] { end_scope(outer, true); }), FOREBAY_ROLLED_BACK);
    EXPECT_EQ(status_of([&] { end_scope(inner, true); }), FOREBAY_STALE_HANDLE);
  }
  EXPECT_EQ(balances(), (std::vector{0, 0}));
}

TEST_F(Scopes, ACancelReachesOnlyItsOwnSharesCall) {
  const uint64_t scope = begin_inside(0);
  const uint64_t first = process.add(scope, 0, 1, Enlisting::local);
  const uint64_t second = process.add(scope, 0, 1, Enlisting::local);
  {
    const pool::Call call(first);
    pool::cancel_call(second);
    give_back_share(second, false);
    EXPECT_FALSE(call.interrupted());
    give_back_share(first, false);
    EXPECT_TRUE(call.interrupted());
  }
  EXPECT_EQ(status_of([&] { end_scope(scope, true); }), FOREBAY_ROLLED_BACK);
}

// Each addition that returned is committed, and no other, wherever the end falls.
TEST_F(Scopes, BorrowersRaceTheCommit) {
  int added = 0;
  for (int round = 0; round < 200; ++round) {
    const uint64_t scope = begin_inside(0);
    std::vector<std::future<int>> borrowers(3);
    for (auto &borrower : borrowers) {
      borrower = std::async(std::launch::async, [&] {
        int count = 0;
        while (count < 20 &&
               status_of([&] { process.add(scope, 0, 1, Enlisting::local); }) == FOREBAY_OK) {
          ++count;
        }
        return count;
      });
    }
    if (round % 2 != 0) {
      borrowers.front().wait();
    }
    end_scope(scope, true);
    for (auto &borrower : borrowers) {
      added += borrower.get();
    }
  }
  EXPECT_EQ(balances().front(), added);
  EXPECT_EQ(process.pools.front().stats().in_use, 0);
}

} // namespace
} // namespace forebay::txn
