#include "odbc/keywords.h"

#include "pool/ascii.h"

#include <algorithm>

namespace forebay::odbc {

bool is_one_of(std::string_view key, Keywords::Aliases aliases) {
  return std::any_of(aliases.begin(), aliases.end(),
                     [&](std::string_view alias) { return ascii::same_but_for_case(key, alias); });
}

bool fits_bare(std::string_view value) {
  return value.find(';') == std::string_view::npos && !value.starts_with('{') &&
         ascii::trim(value) == value;
}

bool braces_matter(std::string_view value) {
  return !fits_bare(value) || value.find_first_of("%+{}") != std::string_view::npos;
}

Keywords::Keywords(std::string_view connection_string)
    : written_(parse_connection_string(connection_string)) {}

std::optional<std::string> Keywords::find(Aliases aliases) const {
  for (auto attribute = written_.rbegin(); attribute != written_.rend(); ++attribute) {
    if (is_one_of(attribute->key, aliases)) {
      return attribute->value;
    }
  }
  for (const auto &[key, value] : inherited_) {
    if (is_one_of(key, aliases)) {
      return value;
    }
  }
  return std::nullopt;
}

void Keywords::remove(Aliases aliases) {
  std::erase_if(written_, [&](const Attribute &old) { return is_one_of(old.key, aliases); });
}

void Keywords::spell_out_data_source() {
  std::vector<Attribute> all;
  for (auto &[key, value] : std::exchange(inherited_, {})) {
    if (!find({key})) {
      all.push_back({key, value, !fits_bare(value)});
    }
  }
  remove({"DSN"});
  written_.insert(written_.begin(), all.begin(), all.end());
}

void Keywords::replace(Aliases aliases, std::string value, bool braced) {
  remove(aliases);
  written_.push_back({std::string(*aliases.begin()), std::move(value), braced});
}

void Keywords::set(Aliases aliases, std::string value) {
  const bool braced = !fits_bare(value);
  replace(aliases, std::move(value), braced);
}

void Keywords::set_braced(Aliases aliases, std::string value) {
  replace(aliases, std::move(value), true);
}

void Keywords::impose(std::string_view connection_string) {
  for (Attribute &attribute : parse_connection_string(connection_string)) {
    replace({attribute.key}, std::move(attribute.value), attribute.braced);
  }
}

std::string Keywords::joined() const {
  std::string result;
  for (const Attribute &attribute : written_) {
    result += attribute.key + '=';
    result += attribute.braced ? brace(attribute.value) : attribute.value;
    result += ';';
  }
  return result;
}

} // namespace forebay::odbc
