#include "pool/keyed.h"
#include "rig.h"

#include <malloc.h>

namespace forebay::pool {
namespace {

class Identities : public Rig {
protected:
  static Request as(std::string_view user, std::string_view password = "right") {
    return {.login = LoginView{user, password}};
  }
  uint64_t use(const Request &request) {
    const uint64_t handle = borrow(request);
    EXPECT_EQ(resource_of(Call(handle)).user, request.login ? request.login->user : "");
    const uint64_t id = id_of(handle);
    release(handle);
    return id;
  }
};

TEST_F(Identities, ShareAPoolButNoConnection) {
  open(0, 4);
  const uint64_t anns = use(as("ann"));
  EXPECT_EQ(try_borrow(), 0U) << "the hint names ann's slot";
  EXPECT_NE(use({}), anns);
  EXPECT_NE(use(as("ann", "other")), anns);
  EXPECT_NE(use(as("annr", "ight")), anns);
  EXPECT_EQ(use(as("ann")), anns);
}

TEST_F(Identities, AHintServesOnlyTheSameLoginAndPool) {
  script->reauthenticates = true;
  open(0, 1);
  const std::string token(200, 't');
  use_up_timing(as("ann"));
  const uint64_t handle = borrow(as("ann"));
  release(handle);
  const auto hinted = [&](uint64_t pool_key, const Request &request) {
    const KeyedHint hint(pool_key, request);
    hint.remember(handle);
    return return_untouched(hint.borrow(0));
  };
  EXPECT_TRUE(hinted(key, as("ann")));
  EXPECT_FALSE(hinted(key + 1, as("ann")));
  EXPECT_FALSE(hinted(key, as("ann", "wrong")));
  EXPECT_FALSE(hinted(key, {}));
  use(as("ann", token + "1"));
  EXPECT_FALSE(hinted(key, as("ann")));
  EXPECT_FALSE(hinted(key, as("ann", token + "2")));
}

TEST_F(Identities, AFullPoolClosesTheLeastRecentlyUsed) {
  open(0, 3);
  const uint64_t anns = use(as("ann"));
  const uint64_t own = use({});
  use(as("bob"));
  use(as("ann"));
  release(try_borrow());
  use(as("cy"));
  EXPECT_EQ(use(as("ann")), anns);
  EXPECT_EQ(use({}), own);
  EXPECT_EQ(stats().closed, 1);
}

TEST_F(Identities, ALowerCapClosesIdleOnesNowAndLentOnesOnReturn) {
  open(0, 10);
  std::vector<uint64_t> anns(5);
  std::ranges::generate(anns, [&] { return borrow(as("ann")); });
  const uint64_t bobs = use(as("bob"));
  release(anns[3]);
  release(anns[4]);
  settings.max_per_identity = 1;
  settings.max_size = 4;
  reconfigure();
  host.run_jobs();
  EXPECT_EQ(stats().size, 4);
  release_all({anns[0], anns[1], anns[2]});
  host.run_jobs();
  EXPECT_EQ(stats().size, 2);
  EXPECT_EQ(use(as("bob")), bobs);
  use(as("ann"));
  EXPECT_EQ(script->made, 6);
}

TEST_F(Identities, AFullPoolReauthenticatesWhereItCan) {
  script->reauthenticates = true;
  open(0, 1);
  EXPECT_EQ(use(as("ann")), use(as("bob")));
  const Waiter intruder = wait(as("ann", "wrong"));
  host.run_jobs();
  EXPECT_EQ(failure(intruder).status, FOREBAY_LOGIN_REFUSED);
  use(as("bob"));
  EXPECT_EQ(script->made, 2);
}

TEST_F(Identities, EachHasItsOwnLimit) {
  settings.max_per_identity = 2;
  open(0, 5);
  use(as("bob"));
  const uint64_t first = borrow(as("ann"));
  borrow(as("ann"));
  Request impatient = as("ann");
  impatient.timeout = 0s;
  EXPECT_TRUE(contains(failure(wait(impatient)).message, "max_per_identity"));
  const Waiter third = wait(as("ann"));
  EXPECT_NE(borrow(as("cy")), 0U);
  EXPECT_EQ(outcome(third), 0U);
  release(first);
  EXPECT_NE(outcome(third), 0U);
  EXPECT_EQ(stats().closed, 0);
}

TEST_F(Identities, NoneStarvesBehindABusyOne) {
  open(0, 1);
  const uint64_t held = borrow(as("ann"));
  const Waiter bob = wait(as("bob"));
  const Waiter ann_again = wait(as("ann"));
  release(held);
  host.run_jobs();
  EXPECT_EQ(outcome(ann_again), 0U);
  release(outcome(bob));
  host.run_jobs();
  EXPECT_NE(outcome(ann_again), 0U);
}

TEST_F(Identities, AWrongPasswordTouchesNoOther) {
  script->logs_in = true;
  open(0, 4);
  use(as("ann"));
  const Waiter wrong = wait(as("ann", "wrong"));
  const auto slow_refusal = host.take_job();
  use(as("bob"));
  slow_refusal();
  EXPECT_EQ(failure(wrong).status, FOREBAY_LOGIN_REFUSED);
  EXPECT_EQ(failure(wait(as("ann", "wrong"))).status, FOREBAY_LOGIN_REFUSED);
  EXPECT_EQ(script->tries, 3);
  use(as("ann"));
  use(as("cy"));
}

TEST_F(Identities, ARefusedPreWarmNamesTheFix) {
  script->connect_status = FOREBAY_LOGIN_REFUSED;
  open(1, 2);
  EXPECT_TRUE(contains(error_of([&] { pool->wait_ready(0s); }).message, "`min_size` 0"));
}

TEST_F(Identities, ThoseLongGoneTakeNoMemory) {
  open(0, 4);
  const auto visit = [&](int from, int to) {
    for (int number = from; number < to; ++number) {
      const std::string name = std::to_string(number);
      const std::array<LabelView, 1> labels{{{"tenant", name}}};
      Request request = as(name, number % 2 == 0 ? "right" : "wrong");
      request.labels = labels;
      const Waiter waiter = wait(request);
      host.run_jobs();
      status_of([&] { release(outcome(waiter)); });
      host.events.clear();
    }
    return static_cast<double>(mallinfo2().uordblks);
  };
  const double early = visit(0, 20'000);
  EXPECT_LE(visit(20'000, 60'000), early + 3e6);
}

TEST_F(Identities, WithFailFastEachBorrowerHasItsOwnTry) {
  settings.fail_fast = true;
  script->connect_status = FOREBAY_CONNECT_FAILED;
  open(0, 10);
  const Waiter first = wait();
  const Waiter second = wait();
  host.take_job()();
  EXPECT_EQ(failure(first).status, FOREBAY_CONNECT_FAILED);
  script->connect_status = FOREBAY_OK;
  host.run_jobs();
  EXPECT_NE(outcome(second), 0U);
  EXPECT_TRUE(host.events.empty());
}

class Matching : public Rig {
protected:
  void SetUp() override { script->matches = true; }
  int serial_for(const std::shared_ptr<void> &info) {
    const uint64_t handle = borrow({.info = info});
    const int serial = resource_of(Call(handle)).serial;
    release(handle);
    return serial;
  }

  std::array<std::shared_ptr<void>, 3> infos{std::make_shared<int>(), std::make_shared<int>(),
                                             std::make_shared<int>()};
};

TEST_F(Matching, PassesOverWhatDoesNotSuitAndReplacesItWhenFull) {
  open(0, 2);
  EXPECT_EQ(serial_for(infos[0]), 1);
  EXPECT_EQ(serial_for(infos[1]), 2);
  advance(1s);
  EXPECT_EQ(serial_for(infos[0]), 1);
  EXPECT_EQ(try_borrow(), 0U);
  EXPECT_EQ(serial_for(infos[2]), 3);
  EXPECT_EQ(stats().size, 2);
}

TEST_F(Matching, WhatWasMadeForAWaiterThatLeftIsMatchedForTheNext) {
  open(0, 1);
  const Waiter leaver = wait({.info = infos[0]});
  const Waiter next = wait({.info = infos[1]});
  pool->cancel_wait(*leaver);
  host.run_jobs();
  EXPECT_EQ(resource_of(Call(outcome(next))).info, infos[1]);
}

} // namespace
} // namespace forebay::pool
