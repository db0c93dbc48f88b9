// 1,000 processes, whose pools are all full, lose a node and get it back.

#include "fleet.h"

#include <gmock/gmock.h>

namespace forebay::cluster {
namespace {

using testing::AllOf;
using testing::Gt;
using testing::Le;
using testing::Lt;

constexpr int kProcesses = 1000;

class Storm : public Fleet {
protected:
  void open_all(int nodes, int size) {
    host.jobs_may_wait = false;
    for (int count = 0; count < kProcesses; ++count) {
      open(nodes, size, size);
    }
    advance(100ms);
    forget_connects();
  }

  void forget_connects() {
    for (auto &[address, each] : servers) {
      each.connects.clear();
    }
  }

  // The most connects that any one node got within 100 ms.
  int worst_burst() {
    int worst = 0;
    for (const auto &[address, each] : servers) {
      for (auto first = each.connects.begin(); first != each.connects.end(); ++first) {
        const auto last = std::lower_bound(first, each.connects.end(), *first + 100ms);
        worst = std::max(worst, static_cast<int>(last - first));
      }
    }
    return worst;
  }
};

TEST_F(Storm, OneOfAHundredNodesDiesAndReturns) {
  open_all(100, 5);
  EXPECT_THAT(spread(100), testing::Each(AllOf(Gt(25), Lt(75))));

  const int lost = server(7).sessions;
  server(7).kill();
  advance(2s);
  EXPECT_EQ(sessions, 5 * kProcesses);
  // For each: one try of the dead node, and one connect elsewhere.
  EXPECT_THAT(connects(), AllOf(Gt(lost - 1), Le(2 * lost)));
  EXPECT_LT(worst_burst(), 15);

  // No pool has two connections on one node, so none has anything to gain by moving one.
  forget_connects();
  server(7).listens = true;
  node_up(7);
  advance(1500ms);
  EXPECT_EQ(connects(), 0U);
}

TEST_F(Storm, ANodeThatAllProcessesNeedFillsGradually) {
  open_all(3, 6);
  node_down(2);
  advance(100ms);
  EXPECT_EQ(connects(), 2U * kProcesses);

  forget_connects();
  node_up(2);
  advance(1500ms);
  EXPECT_THAT(spread(3), testing::Each(2 * kProcesses));
  EXPECT_EQ(connects(), 2U * kProcesses);
  EXPECT_LT(worst_burst(), 2 * kProcesses / 7);
}

} // namespace
} // namespace forebay::cluster
