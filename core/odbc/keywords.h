#pragma once

#include "odbc/connection_string.h"

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace forebay::odbc {

// A connection string that is being edited. Keys match in any letter case.
class Keywords {
public:
  // The names that a driver has for one keyword.
  using Aliases = std::initializer_list<std::string_view>;
  using Entries = std::vector<std::pair<std::string, std::string>>;

  explicit Keywords(std::string_view connection_string);

  // Adds a data source's entries, which `find` falls back on. The driver reads them for itself.
  void inherit(Entries entries) { inherited_ = std::move(entries); }
  const Entries &inherited() const { return inherited_; }

  // The last value written.
  std::optional<std::string> find(Aliases aliases) const;
  // Each replaces all the aliases with the first one, at the end.
  void set(Aliases aliases, std::string value);
  void set_braced(Aliases aliases, std::string value);
  // Sets each keyword of another connection string.
  void impose(std::string_view connection_string);
  // Only what is written; a data source's entry stays.
  void remove(Aliases aliases);
  // Writes the data source's entries in place of its name, so that they too can be removed.
  void spell_out_data_source();

  std::vector<Attribute> &written() { return written_; }
  std::string joined() const;

private:
  void replace(Aliases aliases, std::string value, bool braced);

  std::vector<Attribute> written_;
  Entries inherited_;
};

bool is_one_of(std::string_view key, Keywords::Aliases aliases);

// True if the value reads the same with no braces round it.
bool fits_bare(std::string_view value);
// Stricter, since psqlodbc decodes "%41" and "+" in a bare password.
bool braces_matter(std::string_view value);

} // namespace forebay::odbc
