#pragma once

// A TOML file as a plain tree, so that only one translation unit sees the TOML library.

#include <string>
#include <string_view>
#include <vector>

namespace forebay::manager {

struct Node {
  enum class Kind { table, list, text, number_or_boolean, date_or_time };

  Kind kind = Kind::table;
  std::string key; // in its table
  size_t line = 0;
  std::string value;
  std::vector<Node> children; // in the order of the file
};

// "app.toml, line 3".
std::string place_in(std::string_view file, size_t line);

// These throw FOREBAY_INVALID_ARGUMENT or FOREBAY_LIMIT_EXCEEDED, and quote nothing from the file.
std::string read_document(const std::string &path);
Node parse_document(std::string_view contents, std::string_view file);

} // namespace forebay::manager
