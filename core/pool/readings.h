#pragma once

// A pool as it is at one moment, for operators.

#include "pool/measures.h"

#include <string>

namespace forebay::pool {

enum class Condition { ready, warming, unreachable, suspended, drained };

struct Readings {
  std::string name;
  Time at{};
  Condition condition = Condition::ready;
  std::string reason; // why it is not ready
  forebay_stats stats{};
  Measures measures; // here `wait` has every borrow

  // A suspended pool has working connections, and its borrowers only wait.
  bool is_ready() const {
    return condition == Condition::ready || condition == Condition::suspended;
  }
};

struct Holding {
  uint64_t connection;
  uint32_t thread;
  std::string site;
  std::string user; // empty for the pool's own
  std::string node;
  Duration held;
  Duration unused;
  bool in_call;
};

Readings take_readings(State &pool);
// Longest first.
std::vector<Holding> list_holdings(const State &pool, size_t most);

} // namespace forebay::pool
