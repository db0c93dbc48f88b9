#include "txn/parallel.h"
#include "world.h"

#include <future>
#include <latch>
#include <thread>

namespace forebay::txn {
namespace {

using Commit = WorldTest;
using Fault = Process::Fault;

const std::vector<int> kMoved{-1, 1};
const std::vector<int> kUnmoved{0, 0};

// From step `first` on, a crashed process does nothing more; one that only stumbles goes on.
auto fail_at(int first, Fault fault, bool crashes, std::atomic<int> &steps) {
  return [=, &steps](const std::string & /*name*/) {
    const int step = steps++;
    return step == first ? fault : step > first && crashes ? Fault::before : Fault::none;
  };
}

void expect_all_or_nothing(World &world, int32_t status) {
  const int moved = world.stores["b"].balance;
  EXPECT_EQ(world.stores["a"].balance, -2 * moved);
  EXPECT_EQ(world.stores["c"].balance, moved);
  if (status != FOREBAY_COMMIT_UNKNOWN) {
    EXPECT_EQ(moved, status == FOREBAY_OK ? 1 : 0);
  }
  for (const auto &[name, store] : world.stores) {
    EXPECT_TRUE(store.prepared.empty());
  }
  for (const auto &[transaction, decision] : world.decisions) {
    EXPECT_FALSE(decision.commit);
  }
}

TEST(Crash, AtEveryStepOfTheCommitAndThenOfRecovery) {
  const std::vector<std::string> stores{"a", "b", "c"};
  std::set<int32_t> statuses;
  for (const bool crashes : {true, false}) {
    for (const Fault fault : {Fault::before, Fault::after}) {
      for (int step = 0; step < 8; ++step) {
        bool was_cut_short = true;
        for (int later = 0; was_cut_short; ++later) {
          SCOPED_TRACE(testing::Message() << crashes << int(fault) << step << ' ' << later);
          World world;
          std::atomic<int> steps{0};
          std::atomic<int> later_steps{0};
          Process first(world, stores);
          Process second(world, stores);
          first.on_step = fail_at(step, fault, crashes, steps);
          second.on_step = fail_at(later, fault, crashes, later_steps);
          const int32_t status = first.transfer();
          statuses.insert(status);
          first.coordinator->decisions().remove_finished();
          second.recover();
          was_cut_short = later_steps > later;
          EXPECT_TRUE(Process(world, stores).recover().in_doubt.empty());
          expect_all_or_nothing(world, status);
        }
      }
    }
  }
  EXPECT_EQ(statuses, (std::set<int32_t>{FOREBAY_OK, FOREBAY_COMMIT_UNKNOWN, FOREBAY_ROLLED_BACK}));
}

TEST(Pause, AtEveryStepWhileAnotherProcessRecovers) {
  const std::vector<std::string> stores{"a", "b", "c"};
  for (int pause = 0; pause < 7; ++pause) {
    World world;
    std::atomic<int> steps{0};
    Process paused(world, stores);
    Process other(world, stores);
    paused.on_step = [&](const std::string & /*name*/) {
      if (steps++ == pause) {
        other.recover();
      }
      return Fault::none;
    };
    const int32_t status = paused.transfer();
    if (pause >= 3) {
      EXPECT_EQ(status, pause == 3 ? FOREBAY_ROLLED_BACK : FOREBAY_OK);
    }
    other.recover();
    expect_all_or_nothing(world, status);
  }
}

TEST_F(Commit, BranchesPrepareAndFinishAtOnce) {
  std::latch prepares(2);
  std::latch finishes(2);
  process.on_step = [&](const std::string &name) {
    if (name.starts_with("prepare") || name.starts_with("finish")) {
      (name.starts_with("prepare") ? prepares : finishes).arrive_and_wait();
    }
    return Fault::none;
  };
  EXPECT_EQ(process.transfer(), FOREBAY_OK);
  EXPECT_EQ(balances(), kMoved);
  process.on_step = nullptr;
}

TEST(Steps, RunOnTheCallerUntilTheDelayAndThenAtOnce) {
  std::set<std::thread::id> threads;
  in_parallel(
      3, [&](size_t) { threads.insert(std::this_thread::get_id()); }, 1h);
  EXPECT_EQ(threads, std::set{std::this_thread::get_id()});
  std::latch all_running(3);
  in_parallel(
      3, [&](size_t) { all_running.arrive_and_wait(); }, 1ms);
}

TEST_F(Commit, DecisionsThatComeDuringAWriteShareTheNext) {
  constexpr int kThreads = 8;
  std::latch all_prepared(2 * kThreads);
  std::atomic<bool> is_first{true};
  process.on_step = [&](const std::string &name) {
    if (name.starts_with("prepare")) {
      all_prepared.count_down();
    } else if (name == "insert" && is_first.exchange(false)) {
      all_prepared.wait();
      std::this_thread::sleep_for(200ms); // nothing shows that they have joined the queue
    }
    return Fault::none;
  };
  std::vector<std::future<int32_t>> transfers(kThreads);
  for (auto &transfer : transfers) {
    transfer = std::async(std::launch::async, [&] { return process.transfer(); });
  }
  for (auto &transfer : transfers) {
    EXPECT_EQ(transfer.get(), FOREBAY_OK);
  }
  EXPECT_LT(world.writes.size(), size_t{kThreads});
  EXPECT_EQ(balances(), (std::vector{-kThreads, kThreads}));
  process.coordinator->decisions().remove_finished();
  process.on_step = nullptr;
}

TEST_F(Commit, ASecondPhasePastTheDeadlineGoesOnWithoutTheCaller) {
  std::promise<void> left;
  const std::shared_future<void> has_left = left.get_future();
  process.on_step = [&](const std::string &name) {
    if (name == "finish a") {
      EXPECT_EQ(has_left.wait_for(10s), std::future_status::ready);
    }
    return name == "prepare b" ? Fault::before : Fault::none;
  };
  EXPECT_EQ(process.transfer(300ms), FOREBAY_ROLLED_BACK);
  left.set_value();
  process.pools[0].close(30s); // waits for the branch's borrow
  EXPECT_EQ(prepared(), 0U);
  EXPECT_EQ(balances(), kUnmoved);
}

TEST_F(Commit, AnAbortAfterALostReplyMayHideACommitThatIsGone) {
  int inserts = 0;
  process.on_step = [&](const std::string &name) {
    if (name == "insert" && ++inserts == 2) {
      const std::string transaction = world.decisions.begin()->first;
      other.recover();
      world.decisions[transaction] = {transaction, false}; // by a pass with an older list
    }
    return name == "insert" && inserts == 1 ? Fault::after : Fault::none;
  };
  EXPECT_EQ(process.transfer(), FOREBAY_COMMIT_UNKNOWN);
  EXPECT_EQ(balances(), kMoved);
}

TEST_F(Commit, RecoveryLeavesThisProcessItsOwnCommits) {
  process.on_step = [&](const std::string &name) {
    if (name == "insert") {
      EXPECT_TRUE(process.recover().in_doubt.empty());
    }
    return Fault::none;
  };
  EXPECT_EQ(process.transfer(), FOREBAY_OK);
  process.on_step = nullptr;
}

TEST_F(Commit, ADecisionStaysUntilEveryStoreHasBeenSeen) {
  process.on_step = [](const std::string &name) {
    return name == "finish b" ? Fault::before : Fault::none;
  };
  EXPECT_EQ(process.transfer(), FOREBAY_OK);
  Process(world, {"a", "another node of b"}).recover();
  EXPECT_EQ(world.decisions.size(), 1U);
  EXPECT_EQ(other.recover().committed, 1);
  EXPECT_EQ(balances(), kMoved);
  EXPECT_TRUE(world.decisions.empty());
}

TEST_F(Commit, RecoveryTriesAPoolsLikeliestLoginBeforeThoseOfUnfinishedBranches) {
  std::vector<std::string> tried;
  const auto refuse = [&](const std::optional<pool::Login> &login) -> uint64_t {
    tried.push_back(login ? login->user : "own");
    throw Error(FOREBAY_LOGIN_REFUSED, "revoked");
  };
  const Store store{"a", refuse, {std::nullopt, pool::Login{"principal"}}, 7};
  const auto coordinator = std::make_shared<Coordinator>(
      std::shared_ptr<Log>(process.coordinator, &process.coordinator->log()),
      [store] { return std::vector{store}; }, Coordinator::Timing{.patience_on_request = {}});
  const Origin left{.key = store.key, .login = pool::Login{"branch"}};
  coordinator->note_done("transaction", {&left, 1});
  coordinator->recover_now();
  EXPECT_EQ(tried, (std::vector<std::string>{"own", "branch", "principal"}));
}

TEST_F(Commit, AnotherLogTouchesNothing) {
  process.on_step = [](const std::string &name) {
    return name.starts_with("finish") ? Fault::before : Fault::none;
  };
  process.transfer();
  world.decisions.clear();
  world.stores["a"].prepared["forebay-but-not-quite"] = 1;
  for (const uint32_t place : {1, 2}) {
    world.log = {place, 7};
    const Recovered recovered = other.recover();
    EXPECT_EQ(recovered.in_doubt.size(), 2U);
    EXPECT_EQ(recovered.failure.has_value(), place == 1);
    EXPECT_EQ(prepared(), 3U);
    EXPECT_EQ(balances(), kUnmoved);
    EXPECT_TRUE(world.decisions.empty());
  }
}

TEST(Xid, IsReadBackAndNothingElseIs) {
  const Xid xid{{0xAB, draw_log_id()}, draw_transaction_id()};
  const std::string name = spell_xid(xid, kMostBranches - 1);
  const Xid parsed = parse_xid(name).value_or(Xid{});
  EXPECT_LE(name.size(), 64U);
  EXPECT_EQ(std::tie(parsed.log.place, parsed.log.id, parsed.transaction),
            std::tie(xid.log.place, xid.log.id, xid.transaction));
  for (size_t at = 0; at < name.size(); ++at) {
    EXPECT_FALSE(parse_xid(std::string(name).replace(at, 1, "'")));
    EXPECT_FALSE(parse_xid(name.substr(0, at)));
  }
}

} // namespace
} // namespace forebay::txn
