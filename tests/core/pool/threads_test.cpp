// The real runtime and real threads, mostly for the sanitizers' sake.

#include "pool/runtime.h"
#include "rig.h"

#include <future>
#include <random>
#include <thread>

namespace forebay::pool {
namespace {

class Threads : public testing::Test {
protected:
  void open(int64_t max_size) {
    settings.max_size = max_size;
    pool = Runtime::instance().open(key, settings, fake_adapter(script));
  }

  uint64_t borrow() {
    const uint64_t handle = borrow_hinted(key, 0);
    return handle != 0 ? handle : pool->acquire({});
  }

  static void run(unsigned threads, int rounds, const std::function<void(std::mt19937 &)> &round) {
    std::vector<std::jthread> running;
    for (unsigned seed = 0; seed < threads; ++seed) {
      running.emplace_back([=] {
        std::mt19937 random(seed);
        for (int count = 0; count < rounds; ++count) {
          round(random);
        }
      });
    }
  }

  void TearDown() override {
    pool->close(30s);
    while (!pool->finished()) {
      std::this_thread::yield();
    }
    EXPECT_EQ(script->alive, 0);
  }

  std::shared_ptr<Script> script = std::make_shared<Script>();
  Settings settings = usual_settings();
  uint64_t key = new_pool_key();
  std::optional<Pool> pool;
};

TEST_F(Threads, NeverShareAResourceOrLoseAWakeUp) {
  open(3);
  run(12, 3000, [&](std::mt19937 &random) {
    const uint64_t handle = borrow();
    if (random() % 2 == 0) {
      std::atomic<int> &users = resource_of(Call(handle)).users;
      EXPECT_EQ(++users, 1);
      if (random() % 16 == 0) {
        std::this_thread::yield();
      }
      --users;
    }
    if (random() % 2 == 0 || !give_back_at_once(handle)) {
      release(handle);
    }
  });
  EXPECT_EQ(pool->stats().borrows, 12 * 3000);
  EXPECT_LE(script->made, 3);
}

TEST_F(Threads, SurviveCancelsReturnsAndControlFromOneAnother) {
  settings.max_lifetime = 20ms;
  settings.validate_after = 1ms;
  settings.abandon_timeout = 50ms;
  open(4);
  std::atomic<uint64_t> shared{0};
  run(8, 600, [&](std::mt19937 &random) {
    const uint64_t handle = shared = borrow();
    script->settled = random() % 8 == 0 ? Settled::needs_reset : Settled::clean;
    status_of([&] {
      Call call(handle, random() % 4 == 0 ? 100us : kForever);
      std::this_thread::yield();
      if (const auto way = random() % 32; way == 0) {
        call.replace_resource();
      } else if (way == 1) {
        call.run_aside([] {});
      }
    });
    if (const auto way = random() % 64; way < 8) {
      status_of([&] { way < 4 ? cancel_call(shared) : release(shared); });
    } else if (way < 10) {
      way == 8 ? pool->refresh() : pool->purge();
    }
    if (random() % 2 == 0) {
      status_of([&] { give_back_at_once(handle); });
    }
    status_of([&] { release(handle); });
  });
  EXPECT_EQ(pool->stats().in_use, 0);
  EXPECT_EQ(pool->stats().timeouts, 0);
}

TEST_F(Threads, EventsReachTheListener) {
  const auto heard = std::make_shared<std::promise<Event>>();
  Runtime::instance().listen([heard](const Event &event) {
    if (contains(event.message, "cannot connect")) {
      Runtime::instance().listen(nullptr);
      heard->set_value(event);
    }
  });
  script->connect_status = FOREBAY_CONNECT_FAILED;
  open(1);
  const Event event = heard->get_future().get();
  EXPECT_EQ(event.pool, "test");
  EXPECT_EQ(event.level, FOREBAY_LOG_WARNING);
}

} // namespace
} // namespace forebay::pool
