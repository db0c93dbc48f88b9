#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace forebay::odbc {

struct Attribute {
  std::string key;   // as written, less the spaces round it
  std::string value; // with its braces removed
  bool braced = false;
};

// In the order written. Throws FOREBAY_INVALID_ARGUMENT, which quotes no value.
std::vector<Attribute> parse_connection_string(std::string_view text);

// "{value}", with each closing brace doubled.
std::string brace(std::string_view value);

} // namespace forebay::odbc
