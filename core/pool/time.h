#pragma once

#include <chrono>
#include <string>

namespace forebay {

using Duration = std::chrono::nanoseconds;
using Time = std::chrono::steady_clock::time_point;

// "For ever" as a timeout, and "off" as an interval.
inline constexpr Duration kForever = Duration::max();
inline constexpr Time kNever = Time::max();

constexpr Time after(Time start, Duration span) {
  return span >= kNever - start ? kNever : start + span;
}

// For messages: "250 ms", "1.5 s".
std::string describe(Duration span);

} // namespace forebay
