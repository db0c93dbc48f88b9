#pragma once

#include "pool/time.h"

#include <cstdint>
#include <map>
#include <string>

namespace forebay::pool {

// What the engine obeys. Defaults, ranges and meanings are in the option table of core/manager.
// A duration that is off is kForever.
struct Settings {
  std::string name;
  int64_t min_size = 0;
  int64_t max_size = 0;
  int64_t max_per_identity = 0;
  int64_t prewarm = 0;
  int64_t max_waiting = 0;
  int64_t connect_concurrency = 0;
  double reap_fraction = 0;
  Duration timeout{};
  Duration idle_timeout{};
  Duration reap_interval{};
  Duration max_lifetime{};
  Duration keepalive{};
  Duration validate_after{};
  Duration validation_timeout{};
  Duration connect_timeout{};
  Duration query_timeout{};
  Duration leak_warning{};
  Duration abandon_timeout{};
  bool closest_match = false;
  std::map<std::string, double> label_weights; // 1 for a name that it lacks
  // As with no pool: each borrower that needs a connect has one tried, and gets its error.
  bool fail_fast = false;
  Duration upkeep_interval{}; // the least time between upkeeps, where reaping is frequent

  bool operator==(const Settings &) const = default;
};

} // namespace forebay::pool
