#include "manager/option_types.h"

#include "manager/duration.h"
#include "pool/ascii.h"
#include "pool/text.h"

#include <charconv>
#include <limits>
#include <utility>

namespace forebay::manager {
namespace {

using namespace std::chrono_literals;

// `parse` gives nothing for a text outside the range.
template <typename Field, typename Parse>
OptionType parsed(const char *name, std::string range, Field Values::*field, Parse parse) {
  return {name, std::move(range), [=](Values &values, std::optional<std::string_view> written) {
            if (!written) {
              values.*field = {};
              return true;
            }
            const auto value = parse(*written);
            if (value) {
              values.*field = *value;
            }
            return value.has_value();
          }};
}

template <typename Number>
std::optional<Number> number(std::string_view written, Number least, Number most) {
  written = ascii::trim(written);
  Number value{};
  const char *end = written.data() + written.size();
  const auto [rest, failure] = std::from_chars(written.data(), end, value);
  const bool good = failure == std::errc() && rest == end && value >= least && value <= most;
  return good ? std::optional(value) : std::nullopt;
}

template <typename Value>
OptionType choice(const char *name, std::string range, Value Values::*field,
                  std::vector<std::pair<std::string_view, Value>> choices) {
  return parsed(name, std::move(range), field,
                [choices = std::move(choices)](std::string_view written) -> std::optional<Value> {
                  const std::string wanted = canonical(written);
                  for (const auto &[spelling, value] : choices) {
                    if (spelling == wanted) {
                      return value;
                    }
                  }
                  return std::nullopt;
                });
}

// Drivers take C strings, and would cut the text short at a NUL.
bool fits(std::string_view written, size_t least, size_t most) {
  return written.size() >= least && written.size() <= most &&
         written.find('\0') == std::string_view::npos;
}

// Any text may hold a secret, so none is quoted.
template <typename Field, typename Check>
OptionType checked_text(std::string range, Field Values::*field, Check check) {
  OptionType type = parsed("text", std::move(range), field, [=](std::string_view written) {
    return check(written) ? std::optional<std::string>(written) : std::nullopt;
  });
  type.quotable = false;
  return type;
}

template <typename Field> OptionType sized_text(Field Values::*field, size_t least, size_t most) {
  return checked_text(text("{} to {} bytes, with no NUL", least, most), field,
                      [=](std::string_view written) { return fits(written, least, most); });
}

// `store_entry` is given the table itself.
template <typename Table, typename StoreEntry>
OptionType table_of(std::string_view range, Table Values::*field, size_t most,
                    StoreEntry store_entry) {
  return {.name = "table",
          .range = text("{}; at most {} entries", range, most),
          .store =
              [=](Values &values, std::optional<std::string_view> written) {
                (values.*field).clear();
                return !written;
              },
          .repeats = true,
          .quotable = false,
          .store_entry =
              [=](Values &values, std::string_view key, std::string_view written) {
                return store_entry(values.*field, key, written) && (values.*field).size() <= most;
              }};
}

std::optional<Duration> read_span(std::string_view written, Span span) {
  const std::optional<Duration> value = parse_duration(written);
  if (!value || span == Span::wait) {
    return value;
  }
  if (*value == 0s || *value == kForever) {
    return span == Span::optional ? std::optional(kForever) : std::nullopt;
  }
  // The C interface counts in milliseconds, where anything less would turn into 0.
  return std::max<Duration>(*value, 1ms);
}

const char *range_of(Span span) {
  switch (span) {
  case Span::wait:
    return "a time such as 0, 500ms or 30s; or -1 or off for no limit";
  case Span::optional:
    return "a time such as 500ms or 10min; or 0, -1 or off for none";
  default:
    return "a finite time above 0, such as 500ms or 30s";
  }
}

} // namespace

std::string canonical(std::string_view name) {
  std::string result = ascii::lower(ascii::trim(name));
  std::replace_if(
      result.begin(), result.end(), [](char c) { return c == '-' || c == ' '; }, '_');
  return result;
}

OptionType integer(int64_t Values::*field, int64_t least, int64_t most) {
  return parsed("integer", text("a whole number from {} to {}", least, most), field,
                [=](std::string_view written) { return number(written, least, most); });
}

OptionType limit(int64_t Values::*field) {
  return parsed("integer", "a whole number from 0; or -1 or off for no limit", field,
                [](std::string_view written) {
                  constexpr int64_t kNone = std::numeric_limits<int64_t>::max();
                  const auto value = number<int64_t>(written, -1, kNone);
                  return value == -1 || canonical(written) == "off" ? kNone : value;
                });
}

OptionType fraction(double Values::*field) {
  return parsed("number", "a number from 0 to 1", field,
                [](std::string_view written) { return number(written, 0.0, 1.0); });
}

OptionType boolean(bool Values::*field) {
  return choice("boolean", "true, yes, on or 1; or false, no, off or 0", field,
                {{"true", true},
                 {"yes", true},
                 {"on", true},
                 {"1", true},
                 {"false", false},
                 {"no", false},
                 {"off", false},
                 {"0", false}});
}

OptionType duration(Duration Values::*field, Span span) {
  return parsed("duration", range_of(span), field,
                [=](std::string_view written) { return read_span(written, span); });
}

OptionType label(std::string Values::*field, size_t most_bytes) {
  return checked_text(text("at most {} bytes, with no control character", most_bytes), field,
                      [=](std::string_view written) {
                        return written.size() <= most_bytes &&
                               std::none_of(written.begin(), written.end(), ascii::is_control);
                      });
}

OptionType any_text(std::string Values::*field, size_t most_bytes) {
  return sized_text(field, 0, most_bytes);
}

OptionType any_text(std::optional<std::string> Values::*field, size_t least_bytes,
                    size_t most_bytes) {
  return sized_text(field, least_bytes, most_bytes);
}

OptionType text_list(std::vector<std::string> Values::*field, size_t most_items,
                     size_t most_bytes) {
  const auto store = [=](Values &values, std::optional<std::string_view> written) {
    std::vector<std::string> &list = values.*field;
    if (!written) {
      list.clear();
    } else if (!ascii::trim(*written).empty()) {
      if (list.size() == most_items || !fits(*written, 0, most_bytes)) {
        return false;
      }
      list.emplace_back(*written);
    }
    return true;
  };
  return {.name = "list",
          .range =
              text("at most {} texts of at most {} bytes, with no NUL", most_items, most_bytes),
          .store = store,
          .repeats = true,
          .quotable = false};
}

OptionType weights(std::map<std::string, double> Values::*field) {
  return table_of("a table of label names to numbers from 0 to 1e9", field, 1000,
                  [](auto &table, std::string_view name, std::string_view written) {
                    const auto weight = number(written, 0.0, 1e9);
                    table[std::string(name)] = weight.value_or(0);
                    return weight && fits(name, 1, pool::kLongestLabelName);
                  });
}

OptionType logins(Principals Values::*field) {
  const auto store_entry = [](Principals &table, std::string_view key, std::string_view written) {
    const size_t dot = key.rfind('.');
    if (dot == std::string_view::npos || !fits(key.substr(0, dot), 1, kLongestUser)) {
      return false;
    }
    const std::string part = canonical(key.substr(dot + 1));
    pool::Login &login = table[std::string(key.substr(0, dot))];
    (part == "user" ? login.user : login.password) = written;
    return part == "user" ? fits(written, 1, kLongestUser)
                          : part == "password" && fits(written, 0, kLongestPassword);
  };
  return table_of("a table of names, each with a `user` and perhaps a `password`", field, 100'000,
                  store_entry);
}

OptionType isolation(odbc::Isolation Values::*field) {
  using enum odbc::Isolation;
  return choice(
      "choice",
      "read_uncommitted, read_committed, repeatable_read or serializable; or ODBC's 1, 2, 4 or 8",
      field,
      {{"read_uncommitted", read_uncommitted},
       {"1", read_uncommitted},
       {"read_committed", read_committed},
       {"2", read_committed},
       {"repeatable_read", repeatable_read},
       {"4", repeatable_read},
       {"serializable", serializable},
       {"8", serializable}});
}

OptionType enlisting(txn::Enlisting Values::*field) {
  using enum txn::Enlisting;
  return choice("choice", "none, local or xa", field,
                {{"none", none}, {"local", local}, {"xa", xa}});
}

OptionType session_reset(odbc::SessionReset Values::*field) {
  using enum odbc::SessionReset;
  return choice("choice", "auto, always or never", field,
                {{"auto", automatic}, {"always", always}, {"never", never}});
}

OptionType addresses(std::vector<cluster::Address> Values::*field) {
  const auto store = [=](Values &values, std::optional<std::string_view> written) {
    std::vector<cluster::Address> &list = values.*field;
    if (!written) {
      list.clear();
    }
    for (std::string_view rest = written.value_or(""); !rest.empty();) {
      const std::string_view item = rest.substr(0, rest.find(','));
      rest.remove_prefix(std::min(rest.size(), item.size() + 1));
      if (ascii::trim(item).empty()) {
        continue;
      }
      auto address = cluster::parse_address(item);
      if (!address || list.size() == cluster::kMostNodes) {
        return false;
      }
      list.push_back(std::move(*address));
    }
    return true;
  };
  return {.name = "list",
          .range = text("at most {} addresses such as db1:5432 or [::1]:5432, in a list or with "
                        "commas between",
                        cluster::kMostNodes),
          .store = store,
          .repeats = true};
}

OptionType node_role(pool::Role Values::*field) {
  using enum pool::Role;
  return choice("choice", "primary, replica or any", field,
                {{"primary", primary}, {"replica", replica}, {"any", any}});
}

OptionType discovery(cluster::Discovery Values::*field) {
  using enum cluster::Discovery;
  return choice("choice", "static, galera, patroni or etcd", field,
                {{"static", none}, {"galera", galera}, {"patroni", patroni}, {"etcd", etcd}});
}

} // namespace forebay::manager
