#pragma once

#include "manager/option_types.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace forebay::manager {

// An option as a user wrote it. No value means the default.
struct Assignment {
  std::string name;
  std::optional<std::string> value;
};

struct OptionInfo {
  const char *name;
  const char *type;
  const char *default_value; // "" if there is none
  const char *range;
  const char *help;
};

std::span<const OptionInfo> describe_options();

// A pool's options, checked one by one and against each other.
class Options {
public:
  // The defaults.
  Options();

  // These options with `changes` on top. Throws FOREBAY_INVALID_ARGUMENT, naming the cause and fix.
  Options with(std::span<const Assignment> changes) const;

  const pool::Settings &pool() const { return values_; }
  const odbc::Settings &odbc() const { return values_; }

private:
  Values values_{};
  bool prewarm_follows_ = true; // it has no value of its own
};

} // namespace forebay::manager
