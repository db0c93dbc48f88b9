#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace forebay::odbc {

inline bool is_special_decimal(std::string_view text) {
  return text == "NaN" || text == "Infinity" || text == "-Infinity";
}

// A finite decimal number: `digits` times ten to the `exponent`.
struct Decimal {
  // Takes such as "-12.50" and "1E+3".
  static std::optional<Decimal> parse(std::string_view text);

  // Digits ahead of the point, less leading zeros.
  int64_t whole_digits() const;
  // With no exponent, and at least `least_scale` digits after the point.
  std::string plain(int64_t least_scale) const;

  bool negative = false;
  std::string digits; // no zero at either end, so empty for zero
  int64_t exponent = 0;
  int64_t scale = 0; // digits after the point as it was written, trailing zeros among them
};

} // namespace forebay::odbc
