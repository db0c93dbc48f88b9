#pragma once

#include "odbc/settings.h"
#include "pool/settings.h"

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
  const char *default_value;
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

  const pool::Settings &pool() const { return pool_; }
  const odbc::Settings &odbc() const { return odbc_; }

private:
  pool::Settings pool_;
  odbc::Settings odbc_;
};

} // namespace forebay::manager
