// Random faults, events, borrows and changes of options; then all is healed, and the pool must
// recover by itself. --gtest_random_seed=N gives other runs than the usual ones.

#include "fleet.h"

#include <gmock/gmock.h>

namespace forebay::cluster {
namespace {

constexpr int kModelNodes = 4;
constexpr int kModelRuns = 16;
constexpr int kModelSteps = 300;
constexpr std::array<std::string_view, 3> kModelUsers{"", "ann", "bob"};

pool::Request request_as(std::string_view user) {
  pool::Request request{.timeout = 3s};
  if (!user.empty()) {
    request.login = pool::LoginView{user, "secret"};
  }
  return request;
}

// Members, staying, opening, mending, resting and stuck.
using Tally = std::array<int64_t, 6>;

void add_to(Tally &tally, const pool::Member &member) {
  using pool::Task;
  const bool stays = !member.stuck && member.task != Task::close && member.task != Task::drain;
  const bool opens = stays && member.task == Task::connect;
  const std::array parts{true,           stays,
                         opens,          stays && !opens && member.task != Task::none,
                         member.resting, member.stuck};
  for (size_t index = 0; index < tally.size(); ++index) {
    tally[index] += parts[index] ? 1 : 0;
  }
}

void expect_exact_counts(const pool::State &state) {
  Tally all{};
  std::map<const pool::Node *, Tally> by_node;
  std::map<const pool::Identity *, Tally> by_login;
  for (const pool::Member &member : state.members) {
    ASSERT_NE(member.node, nullptr);
    add_to(all, member);
    add_to(by_node[member.node.get()], member);
    add_to(by_login[member.group->identity.get()], member);
    if (!member.doomed && member.resource != nullptr) {
      EXPECT_TRUE(peer_of(member).serves() && !member.node->retired) << member.node->name;
    }
  }
  EXPECT_EQ(all, (Tally{state.counted + state.stuck, state.staying(), state.opening, state.mending,
                        state.resting, state.stuck}));
  for (const auto &[node, tally] : by_node) {
    EXPECT_EQ(tally, (Tally{node->members, node->staying, node->opening, node->mending,
                            node->resting, node->stuck}));
  }
  for (const auto &[identity, tally] : by_login) {
    EXPECT_EQ(tally[1], identity->staying());
  }
}

class ClusterModel : public Fleet, public testing::WithParamInterface<int> {
protected:
  struct Loan {
    uint64_t handle;
    std::optional<pool::Call> call;
  };
  // By user; the whole pool is "*".
  using Sizes = std::map<std::string, int64_t>;

  int below(int bound) { return static_cast<int>(random_() % bound); }
  // Where every connection may hang, a connect may pass the limits.
  static bool has_long_calls() { return GetParam() % 2 == 1; }

  void disturb_server() {
    Server &one = server(below(kModelNodes));
    switch (below(10)) {
    case 0:
      return one.kill();
    case 1:
      one.frozen = true;
      return;
    case 2:
      one.writable = false;
      return;
    case 3:
      one.refuses_logins = true;
      return;
    case 4:
      one.most_sessions = one.sessions;
      return;
    case 5:
      one.login_time = 1ms * below(300);
      return;
    default:
      return heal(one);
    }
  }

  static void heal(Server &one) {
    one.listens = one.writable = true;
    one.frozen = one.refuses_logins = false;
    one.most_sessions = Server().most_sessions;
  }

  void relist(bool all) {
    std::vector<Address> nodes;
    for (int node = 0; node < kModelNodes; ++node) {
      if (all || node == 0 || below(3) > 0) {
        nodes.push_back(address_of(node));
      }
    }
    with_cluster([&](Cluster &cluster) { cluster.set_nodes(nodes); });
  }

  void operate() {
    const int node = below(kModelNodes);
    const int choice = below(12);
    if (choice < 3) {
      const bool drain = below(2) == 0;
      if (pool::status_of([&] { node_down(node, drain); }) == FOREBAY_OK) {
        held_.insert(node);
        cuttable_until_[node] = drain ? cuttable_until_[node] : host.time + 15s;
      }
    } else if (choice < 7) {
      node_up(node);
      held_.erase(node);
    } else if (choice < 9) {
      settings.max_size = 1 + below(24);
      settings.max_per_identity = 1 + below(24);
      settings.prewarm = settings.min_size =
          std::min<int64_t>({below(24), settings.max_size, settings.max_per_identity});
      pool().configure(settings, nullptr, pool::Pool::Existing::stay);
    } else if (choice == 9) {
      relist(false);
    } else if (choice == 10) {
      below(2) == 0 ? pool().refresh() : pool().purge();
    } else {
      replace_cluster(kModelNodes);
    }
  }

  void take(uint64_t handle) {
    EXPECT_FALSE(held_.contains(node_of(handle)));
    Loan &loan = loans_.emplace_back();
    loan.handle = handle;
    if (has_long_calls() && below(2) == 0) {
      loan.call.emplace(handle, kForever);
    }
  }

  void ask() {
    const std::string_view user = kModelUsers.at(std::max(below(5) - 2, 0));
    if (const uint64_t handle =
            user.empty() ? pool::try_borrow(pool(), processes.front().key) : 0) {
      take(handle);
    } else {
      waits_.push_back(pool().start_wait(request_as(user), nullptr));
    }
  }

  void give_one_back() {
    const auto loan = std::next(loans_.begin(), below(static_cast<int>(loans_.size())));
    const uint64_t handle = loan->handle;
    loans_.erase(loan);
    if (!server(node_of(handle)).listens || below(30) == 0) {
      pool::Call(handle).report_lost();
    }
    pool::release(handle);
  }

  void collect() {
    std::erase_if(waits_, [&](const std::shared_ptr<pool::Wait> &wait) {
      uint64_t handle = 0;
      const int32_t status = pool::status_of([&] { handle = pool().finish_wait(*wait, 0s); });
      EXPECT_THAT(status, testing::AnyOf(FOREBAY_OK, FOREBAY_TIMEOUT, FOREBAY_LOGIN_REFUSED));
      if (handle != 0) {
        take(handle);
      }
      return handle != 0 || status != FOREBAY_OK;
    });
  }

  Sizes sizes() {
    Sizes found;
    pool().look([&](const pool::State &state) {
      expect_exact_counts(state);
      found["*"] = state.counted;
      for (const pool::Member &member : state.members) {
        const pool::Identity &identity = *member.group->identity;
        found[identity.login ? identity.login->user : ""] = identity.counted;
      }
    });
    return found;
  }

  // What is above a lowered limit may stay a while, but not grow.
  void expect_within_limits(Sizes earlier) {
    for (const auto &[user, size] : sizes()) {
      const int64_t limit = user == "*" ? settings.max_size : settings.max_per_identity;
      EXPECT_LE(size, std::max(limit, earlier[user])) << "of '" << user << "'";
    }
  }

  void expect_no_wrong_cut() {
    for (int node = 0; node < kModelNodes; ++node) {
      if (server(node).frozen) {
        cuttable_until_[node] = host.time + 15s;
      }
      if (std::exchange(server(node).severed, 0) > 0) {
        EXPECT_LT(host.time, cuttable_until_[node]) << "node " << node;
      }
    }
  }

  void step() {
    const Sizes earlier = sizes();
    const int64_t most = settings.max_size;
    const int64_t most_each = settings.max_per_identity;
    if (const int choice = below(20); choice < 2) {
      disturb_server();
    } else if (choice < 4) {
      operate();
    } else if (choice < 10) {
      ask();
    } else if (choice < 15 && !loans_.empty()) {
      give_one_back();
    } else {
      advance(1ms * below(below(4) == 0 ? 4000 : 100));
    }
    collect();
    if (!has_long_calls() && most == settings.max_size && most_each == settings.max_per_identity) {
      expect_within_limits(earlier);
    }
    expect_no_wrong_cut();
  }

  void heal_all() {
    for (int node = 0; node < kModelNodes; ++node) {
      heal(server(node));
    }
    for (const int node : std::exchange(held_, {})) {
      node_up(node);
    }
    relist(true);
    advance(4s);
    collect();
    EXPECT_TRUE(waits_.empty());
    while (!loans_.empty()) {
      give_one_back();
    }
    advance(100s); // the longest back-off
  }

  void expect_even_and_quiet() {
    const Counts counts = spread(kModelNodes);
    EXPECT_LE(std::ranges::max(counts) - std::ranges::min(counts), 1)
        << testing::PrintToString(counts);
    EXPECT_EQ(pool().stats().size, sessions);
    EXPECT_GE(sessions, settings.min_size);
    expect_within_limits({});
    pool().look(
        [](const pool::State &state) { EXPECT_EQ(state.owed + state.stuck + state.outdated, 0); });
    const size_t connected = connects();
    ticks = 0;
    advance(10s);
    EXPECT_EQ(connects(), connected);
    EXPECT_LE(ticks, 40);
  }

  void expect_no_lost_slot() {
    int64_t left = settings.max_size;
    for (const std::string_view user : kModelUsers) {
      for (int64_t own = 0; own < settings.max_per_identity && left > 0; ++own, --left) {
        ASSERT_EQ(pool::error_of([&] { borrow(request_as(user)); }).message, "");
      }
    }
  }

  void TearDown() override {
    loans_.clear();
    Fleet::TearDown();
  }

private:
  std::mt19937 random_{
      static_cast<uint32_t>(GetParam() + kModelRuns * GTEST_FLAG_GET(random_seed))};
  std::list<Loan> loans_;
  std::vector<std::shared_ptr<pool::Wait>> waits_;
  std::set<int> held_;
  std::array<Time, kModelNodes> cuttable_until_{};
};

TEST_P(ClusterModel, RecoversFromAnyHistory) {
  open(kModelNodes, 8, 12);
  const Time began = host.time;
  for (int steps = 0; steps < kModelSteps; ++steps) {
    step();
    ASSERT_FALSE(HasFailure()) << "at step " << steps;
  }
  // Neither ticks nor connects spin.
  const int64_t seconds = (host.time - began) / 1s + 1;
  EXPECT_LT(ticks, 100 * seconds);
  EXPECT_LT(static_cast<int64_t>(connects()), 30 * seconds);
  heal_all();
  expect_even_and_quiet();
  expect_no_lost_slot();
}

INSTANTIATE_TEST_SUITE_P(Seeds, ClusterModel, testing::Range(0, kModelRuns));

} // namespace
} // namespace forebay::cluster
