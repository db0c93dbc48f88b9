#include "manager/file/overrides.h"
#include "odbc/connection_string.h"
#include "pool/error.h"
#include "property.h"

using namespace forebay;
using namespace forebay::manager;

namespace {

void check_file(const std::string &contents) {
  const Environment environment{{"A", "hidden;'"}, {"FOREBAY_P_PASSWORD", "hidden"}};
  try {
    Sections sections = read_sections(contents, "f", environment);
    apply_overrides(sections.pools, environment);
    for (const PoolSection &pool : sections.pools) {
      Options().with(pool.options);
    }
  } catch (const Error &error) {
    require(error.message.size() < 1000, "a refusal is short");
  }
}

// The first line is a connection string, and the rest is the value of A.
void check_variable(std::string_view input) {
  const std::string_view written = input.substr(0, input.find('\n'));
  const auto keys_with = [&](std::string_view value) {
    const Environment environment{{"A", std::string(value)}};
    std::vector<std::string> keys;
    for (const auto &attribute :
         odbc::parse_connection_string(Variables(environment).in_connection_string(written))) {
      keys.push_back(attribute.key);
    }
    return keys;
  };
  try {
    require(keys_with(input.substr(written.size() + 1)) == keys_with("word"),
            "a value adds and removes no keyword");
  } catch (const Error &) { // refusing is safe
  }
}

} // namespace

void check_properties(std::string_view input) {
  check_file(std::string(input));
  check_file("[pools.p]\nconnection_string = 'DSN=x'\n" + std::string(input));
  // A file holds only UTF-8.
  if (input.find('\n') < input.find('\xFF') && input.find('\n') != std::string_view::npos) {
    check_variable(input);
  }
}
