#pragma once

#include "pool/time.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace forebay::pool {

// Upper bounds, in seconds.
inline constexpr std::array kBounds{1e-5, 1e-4, 5e-4, 1e-3, 5e-3, 0.01, 0.05,
                                    0.1,  0.5,  1.0,  5.0,  10.0, 60.0};

constexpr double in_seconds(Duration span) { return std::chrono::duration<double>(span).count(); }

struct Histogram {
  std::array<int64_t, kBounds.size() + 1> buckets{}; // the last has no bound
  int64_t count = 0;
  double sum = 0;

  void add(Duration span, int64_t times = 1) {
    const double seconds = in_seconds(span);
    buckets[std::ranges::lower_bound(kBounds, seconds) - kBounds.begin()] += times;
    count += times;
    sum += seconds * static_cast<double>(times);
  }
};

} // namespace forebay::pool
