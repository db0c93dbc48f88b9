#pragma once

// Stores and a log in memory, and processes that use them and can crash at any step.

#include "pool/runtime.h"
#include "txn/scope.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

namespace forebay::txn {

using namespace std::chrono_literals;

// All that outlasts a process. Its lock guards the stores and the log.
struct World {
  struct Store {
    std::map<std::string, int> prepared; // amounts, by xid
    int balance = 0;
  };

  std::mutex mutex;
  std::map<std::string, Store> stores;
  std::map<std::string, Decision> decisions;
  LogName log{1, 1};
  std::vector<size_t> writes; // how many decisions each had
};

// A coordinator, with a pool on each store.
class Process {
public:
  enum class Fault { none, before, after };

  Process(World &world, const std::vector<std::string> &stores);
  Process(const Process &) = delete;
  Process &operator=(const Process &) = delete;
  ~Process();

  // Adds to a store's balance, inside the scope.
  uint64_t add(uint64_t scope, size_t store, int amount, Enlisting enlisting = Enlisting::xa);
  // Takes 1 from the first store for each of the others. Gives the commit's status.
  int32_t transfer(Duration timeout = kForever);
  Recovered recover() const { return coordinator->recover_now(); }

  // Runs `effect` under the world's lock, unless `on_step` fails it; that may also lose its reply.
  void step(const std::string &name, const std::function<void()> &effect) const;

  World &world;
  // Told of each step, such as "prepare a" or "insert", under no lock.
  std::function<Fault(const std::string &name)> on_step;
  std::shared_ptr<Coordinator> coordinator;
  std::vector<pool::Pool> pools;

private:
  std::vector<uint64_t> keys_;
};

int32_t status_of(const std::function<void()> &action);

class WorldTest : public testing::Test {
protected:
  std::vector<int> balances();
  size_t prepared();

  World world;
  Process process{world, {"a", "b"}};
  Process other{world, {"a", "b"}};
};

} // namespace forebay::txn
