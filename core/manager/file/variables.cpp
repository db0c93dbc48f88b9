#include "manager/file/variables.h"

#include "manager/messages.h"
#include "odbc/keywords.h"
#include "pool/ascii.h"
#include "pool/text.h"

#include <unistd.h>

#include <deque>

namespace forebay::manager {
namespace {

// Stands for a variable while the text round it is parsed. UTF-8 has no such byte.
constexpr char kMark = '\xFF';
constexpr size_t kMostBytes = size_t{16} << 20;

bool is_name_character(char c) { return ascii::is_letter(c) || ascii::is_digit(c) || c == '_'; }

// Whether SQL, libpq's options and URIs all read the value as it is, and as one thing.
bool is_inert(std::string_view value, bool quoted) {
  if (quoted) {
    return value.find_first_of("'\\$") == std::string_view::npos;
  }
  return !value.empty() && value.find("--") == std::string_view::npos &&
         std::ranges::all_of(value, [](char c) {
           return is_name_character(c) || ascii::is_wide(c) ||
                  std::string_view(".-/:").find(c) != std::string_view::npos;
         });
}

// Its value is written in a language of its own.
bool is_nested(const odbc::Attribute &attribute) {
  return odbc::is_one_of(attribute.key, {"pqopt", "D5", "ConnSettings", "A6", "INITSTMT"}) ||
         attribute.value.starts_with("file:");
}

} // namespace

struct Variables::Template {
  std::string marked;
  std::deque<const Environment::value_type *> variables; // one for each mark

  bool has_no_parts() const { return variables.empty() || marked.size() == 1; }

  // Takes as many variables as `part` has marks.
  std::string fill(std::string_view part, bool nested) {
    std::string filled;
    bool quoted = false;
    for (const char c : part) {
      if (c != kMark) {
        quoted = quoted != (c == '\'');
        filled += c;
        continue;
      }
      const auto &[name, value] = *variables.front();
      variables.pop_front();
      if (nested && part.size() > 1 && !is_inert(value, quoted)) {
        throw invalid(text("the value of {} could change the meaning of the text round it; {}",
                           name,
                           quoted ? "between single quotes it may not hold ', \\ or $"
                                  : "outside single quotes it must be one word, number or path"));
      }
      filled += value;
    }
    return filled;
  }
};

Environment current_environment() {
  Environment environment;
  for (char **entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view both = *entry;
    if (const size_t equals = both.find('='); equals != std::string_view::npos) {
      environment.emplace(both.substr(0, equals), both.substr(equals + 1));
    }
  }
  return environment;
}

Variables::Template Variables::read(std::string_view written) {
  Template result;
  while (!written.empty()) {
    if (!written.starts_with("${")) {
      const bool escaped = written.starts_with("$${");
      result.marked += escaped ? "${" : written.substr(0, 1);
      written.remove_prefix(escaped ? 3 : 1);
      continue;
    }
    const std::string_view name(
        written.begin() + 2,
        std::find_if_not(written.begin() + 2, written.end(), is_name_character));
    written.remove_prefix(2 + name.size());
    if (name.empty() || !written.starts_with('}')) {
      throw invalid("\"${\" must be followed by a variable's name and \"}\"; write \"$${\" for the "
                    "two characters themselves");
    }
    written.remove_prefix(1);
    const auto found = environment_.find(name);
    if (found == environment_.end()) {
      throw invalid(
          text("the environment variable {} is not set", can_quote(name) ? name : "named"));
    }
    if ((bytes_ += found->second.size()) > kMostBytes) {
      throw Error(FOREBAY_LIMIT_EXCEEDED, text("variables add more than {} bytes", kMostBytes));
    }
    result.marked += kMark;
    result.variables.push_back(&*found);
  }
  return result;
}

std::string Variables::in_text(std::string_view written) {
  Template whole = read(written);
  return whole.fill(whole.marked, false);
}

std::string Variables::in_sql(std::string_view written) {
  Template whole = read(written);
  return whole.fill(whole.marked, true);
}

std::string Variables::in_connection_string(std::string_view written) {
  Template whole = read(written);
  if (whole.has_no_parts()) {
    return whole.fill(whole.marked, false);
  }
  const auto misplaced = [] {
    return invalid("a variable may be the whole connection string, or in the value of a keyword; "
                   "it cannot add keywords");
  };
  // The parser would only say that such a part has no "=".
  const std::string bounded = ';' + whole.marked + ';';
  if (bounded.find(std::string{';', kMark, ';'}) != std::string::npos) {
    throw misplaced();
  }
  odbc::Keywords keywords(whole.marked);
  for (odbc::Attribute &attribute : keywords.written()) {
    if (attribute.key.find(kMark) != std::string::npos) {
      throw misplaced();
    }
    if (attribute.value.find(kMark) != std::string::npos) {
      attribute.value = whole.fill(attribute.value, is_nested(attribute));
      attribute.braced = attribute.braced || odbc::braces_matter(attribute.value);
    }
  }
  return keywords.joined();
}

} // namespace forebay::manager
