#include "odbc/link/decimal.h"

#include <algorithm>
#include <charconv>

namespace forebay::odbc {
namespace {

// Removes a sign; true if it was a minus.
bool take_sign(std::string_view &text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+'))
    text.remove_prefix(1);
  return negative;
}

std::string_view take_digits(std::string_view &text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

} // namespace

std::optional<Decimal> Decimal::parse(std::string_view text) {
  constexpr uint32_t kLargestPower = 200'000; // past every database's, and bounds `plain`
  Decimal number;
  number.negative = take_sign(text);
  number.digits = take_digits(text);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    const std::string_view fraction = take_digits(text);
    number.digits += fraction;
    number.exponent = -static_cast<int64_t>(fraction.size());
  }
  if (text.starts_with('e') || text.starts_with('E')) {
    text.remove_prefix(1);
    const int64_t sign = take_sign(text) ? -1 : 1;
    const std::string_view digits = take_digits(text);
    uint32_t power = 0;
    if (std::from_chars(digits.begin(), digits.end(), power).ec != std::errc() ||
        power > kLargestPower)
      return std::nullopt;
    number.exponent += sign * power;
  }
  if (!text.empty() || number.digits.empty())
    return std::nullopt;
  number.scale = std::max<int64_t>(-number.exponent, 0);
  const size_t kept = number.digits.find_last_not_of('0') + 1;
  number.exponent =
      kept == 0 ? 0 : number.exponent + static_cast<int64_t>(number.digits.size() - kept);
  number.digits.resize(kept);
  number.digits.erase(0, number.digits.find_first_not_of('0'));
  return number;
}

int64_t Decimal::whole_digits() const {
  return std::max<int64_t>(static_cast<int64_t>(digits.size()) + exponent, 0);
}

std::string Decimal::plain(int64_t least_scale) const {
  const int64_t places = std::max({least_scale, -exponent, int64_t{0}});
  std::string text = digits + std::string(exponent + places, '0');
  if (const int64_t missing = places + 1 - static_cast<int64_t>(text.size()); missing > 0)
    text.insert(0, missing, '0');
  if (places > 0)
    text.insert(text.size() - places, 1, '.');
  if (negative)
    text.insert(0, 1, '-');
  return text;
}

} // namespace forebay::odbc
