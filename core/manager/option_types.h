#pragma once

// The kinds of value that options have. Each knows its field, and how to read and describe it.

#include "cluster/settings.h"
#include "odbc/settings.h"
#include "pool/adapter.h"
#include "pool/settings.h"
#include "txn/enlisting.h"

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace forebay::manager {

inline constexpr size_t kLongestUser = 1024;
inline constexpr size_t kLongestPassword = 4096;

using Principals = std::map<std::string, pool::Login, std::less<>>;

// Every option's field, in one place.
struct Values : pool::Settings, odbc::Settings, cluster::Settings {
  Principals principals;
  txn::Enlisting transactions{};

  bool operator==(const Values &) const = default;
};

struct OptionType {
  const char *name;
  std::string range; // completes "... must be"
  // False if the text is outside the range. No text empties the field.
  std::function<bool(Values &, std::optional<std::string_view>)> store;
  bool repeats = false; // `store` adds to the field
  bool quotable = true; // a refused value may be shown
  // For a table, whose entries are written `name.key`. False as for `store`.
  std::function<bool(Values &, std::string_view key, std::string_view written)> store_entry;
};

// What 0 and `off` mean for a duration.
enum class Span {
  wait,     // 0 is no time at all, and off is for ever
  optional, // both switch it off
  required  // both are refused: the one would fail healthy work or spin, the other lose a deadline
};

OptionType integer(int64_t Values::*field, int64_t least, int64_t most);
OptionType limit(int64_t Values::*field);
OptionType fraction(double Values::*field);
OptionType boolean(bool Values::*field);
OptionType duration(Duration Values::*field, Span span);
OptionType label(std::string Values::*field, size_t most_bytes);
OptionType any_text(std::string Values::*field, size_t most_bytes);
OptionType any_text(std::optional<std::string> Values::*field, size_t least_bytes,
                    size_t most_bytes);
OptionType text_list(std::vector<std::string> Values::*field, size_t most_items, size_t most_bytes);
OptionType weights(std::map<std::string, double> Values::*field);
OptionType logins(Principals Values::*field);
OptionType isolation(odbc::Isolation Values::*field);
OptionType enlisting(txn::Enlisting Values::*field);
OptionType session_reset(odbc::SessionReset Values::*field);
OptionType addresses(std::vector<cluster::Address> Values::*field);
OptionType node_role(pool::Role Values::*field);
OptionType discovery(cluster::Discovery Values::*field);

// Trimmed and in lower case, with "_" for each dash and space.
std::string canonical(std::string_view name);

} // namespace forebay::manager
