#include "manager/duration.h"

#include "pool/ascii.h"

#include <charconv>
#include <cmath>

namespace forebay::manager {
namespace {

using namespace std::chrono_literals;

struct Unit {
  std::string_view name;
  Duration length;
};

constexpr Unit kUnits[] = {
    {"", 1s},    {"us", 1us},    {"ms", 1ms}, {"msec", 1ms}, {"millisecond", 1ms}, {"s", 1s},
    {"sec", 1s}, {"second", 1s}, {"m", 1min}, {"min", 1min}, {"minute", 1min},     {"h", 1h},
    {"hr", 1h},  {"hour", 1h},   {"d", 24h},  {"day", 24h}};

// Far enough below Duration::max() that sums of a time and two durations cannot overflow.
constexpr Duration kCentury = 24h * 365 * 100;

std::optional<Duration> length_of(std::string_view name) {
  if (name.size() > 2 && name.back() == 's' && !name.ends_with("ss")) {
    name.remove_suffix(1);
  }
  for (const Unit &unit : kUnits) {
    if (unit.name == name) {
      return unit.length;
    }
  }
  return std::nullopt;
}

} // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  const std::string lower = ascii::lower(ascii::trim(text));
  if (lower == "off" || lower == "never" || lower == "forever") {
    return kForever;
  }
  double count = 0;
  const char *end = lower.data() + lower.size();
  const auto [rest, failure] = std::from_chars(lower.data(), end, count);
  const auto unit = length_of(ascii::trim({rest, end}));
  if (failure != std::errc() || !unit || std::isnan(count) || (count < 0 && count != -1)) {
    return std::nullopt;
  }
  const double nanoseconds = count * static_cast<double>(unit->count());
  if (count == -1 || nanoseconds > static_cast<double>(kCentury.count())) {
    return kForever;
  }
  return count == 0 ? 0ns : std::max(1ns, Duration(std::llround(nanoseconds)));
}

} // namespace forebay::manager
