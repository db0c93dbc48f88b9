#pragma once

// `${VARIABLE}` in a file's texts; `$${` is a literal `${`.

#include <map>
#include <string>
#include <string_view>

namespace forebay::manager {

using Environment = std::map<std::string, std::string, std::less<>>;

Environment current_environment();

// Replaces variables, for one file. A value stays text: it cannot add a keyword to a connection
// string, or anything to a statement, unless it is the whole of one. Refusals never quote a value.
class Variables {
public:
  explicit Variables(const Environment &environment) : environment_(environment) {}

  std::string in_text(std::string_view written);
  std::string in_sql(std::string_view written);
  std::string in_connection_string(std::string_view written);

private:
  struct Template;

  Template read(std::string_view written);

  const Environment &environment_;
  size_t bytes_ = 0; // of all values so far
};

} // namespace forebay::manager
