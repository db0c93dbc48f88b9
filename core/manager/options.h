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
  std::string place; // such as "app.toml, line 3", which then begins the refusal of its value

  bool operator==(const Assignment &) const = default;
};

inline std::optional<std::string> optional_text(const char *text) {
  return text == nullptr ? std::nullopt : std::optional<std::string>(text);
}

struct OptionInfo {
  const char *name;
  const char *type;
  const char *default_value; // "" if there is none
  const char *range;
  const char *help;
};

std::span<const OptionInfo> describe_options();
// For any spelling of a name. Throws for an unknown one, giving the nearest.
const OptionInfo &describe_option(std::string_view name);

// A pool's options, checked one by one and against each other.
class Options {
public:
  enum class Kind { odbc, custom };

  // The defaults.
  explicit Options(Kind kind = Kind::odbc);

  // These options with `changes` on top. Throws FOREBAY_INVALID_ARGUMENT, naming the cause and fix.
  Options with(std::span<const Assignment> changes) const;

  const Values &values() const { return values_; }
  const pool::Settings &pool() const { return values_; }
  const odbc::Settings &odbc() const { return values_; }
  const cluster::Settings &cluster() const { return values_; }

  const Principals &principals() const { return values_.principals; }
  bool is_for_odbc() const { return kind_ == Kind::odbc; }

  // Each option of this kind of pool, with its text if it was set. A list's items are joined, and a
  // table's entries are left out.
  std::vector<std::pair<const OptionInfo *, std::optional<std::string>>> as_written() const;

  // However they were spelt.
  bool operator==(const Options &other) const {
    return kind_ == other.kind_ && values_ == other.values_ &&
           prewarm_follows_ == other.prewarm_follows_ &&
           max_per_identity_follows_ == other.max_per_identity_follows_;
  }

private:
  Kind kind_;
  Values values_{};
  std::map<std::string_view, std::string> written_; // by the option's own name
  // These have no value of their own.
  bool prewarm_follows_ = true;
  bool max_per_identity_follows_ = true;
};

} // namespace forebay::manager
