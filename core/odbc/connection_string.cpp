#include "odbc/connection_string.h"

#include "odbc/keywords.h"
#include "pool/ascii.h"
#include "pool/error.h"
#include "pool/text.h"

#include <array>
#include <utility>

namespace forebay::odbc {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Says where by number alone: after a stray ";" even a key may be a piece of a password.
Error malformed(size_t part, std::string_view fault) {
  return {FOREBAY_INVALID_ARGUMENT, text("part {} of the connection string {}", part, fault)};
}

// Takes all up to the next ";" off `rest`.
std::string_view take_bare(std::string_view &rest) {
  const std::string_view taken = rest.substr(0, rest.find(';'));
  rest.remove_prefix(taken.size());
  return ascii::trim(taken);
}

// Takes "{...}" off `rest`, and gives what it holds.
std::string take_braced(std::string_view &rest, size_t part) {
  std::string value;
  rest.remove_prefix(1);
  for (size_t close = rest.find('}'); close != kNowhere; close = rest.find('}')) {
    value += rest.substr(0, close);
    rest.remove_prefix(close + 1);
    if (!rest.starts_with('}')) {
      if (!take_bare(rest).empty()) {
        throw malformed(part, "goes on after its closing brace; end it with \";\", and write a "
                              "brace inside the value as \"}}\"");
      }
      return value;
    }
    value += '}';
    rest.remove_prefix(1);
  }
  throw malformed(part, "opens a brace and never closes it");
}

// With commas or spaces for semicolons, a name takes in the password, and errors would quote it.
bool swallows_password(const Attribute &attribute) {
  const std::string value = ascii::lower(attribute.value);
  return !attribute.braced &&
         is_one_of(attribute.key, {"driver", "dsn", "target", "server", "servername", "port",
                                   "database", "uid", "user", "username"}) &&
         std::ranges::any_of(std::array{",pwd=", " pwd=", ",password=", " password="},
                             [&](const char *sign) { return value.find(sign) != kNowhere; });
}

Attribute take_attribute(std::string_view &rest, size_t part) {
  const size_t equals = rest.find_first_of("=;");
  if (equals == kNowhere || rest[equals] != '=') {
    throw malformed(part,
                    "has no \"=\"; write KEY=value, and put a value that holds \";\" in braces");
  }
  Attribute attribute{.key = std::string(ascii::trim(rest.substr(0, equals)))};
  if (attribute.key.empty() || attribute.key.find_first_of("{}") != kNowhere) {
    throw malformed(part, "has no proper key before its \"=\"; write KEY=value");
  }
  rest = ascii::trim(rest.substr(equals + 1));
  attribute.braced = rest.starts_with('{');
  attribute.value = attribute.braced ? take_braced(rest, part) : std::string(take_bare(rest));
  if (swallows_password(attribute)) {
    throw malformed(part, "runs on into a password; put \";\" between its keywords");
  }
  return attribute;
}

bool is_url(std::string_view written) {
  const size_t scheme_end = written.find("://");
  return scheme_end != kNowhere && scheme_end < written.find_first_of("=;");
}

} // namespace

std::vector<Attribute> parse_connection_string(std::string_view text) {
  if (text.find('\0') != kNowhere) {
    throw Error(FOREBAY_INVALID_ARGUMENT, "the connection string holds a NUL character");
  }
  if (is_url(text)) {
    throw Error(FOREBAY_INVALID_ARGUMENT,
                "the connection string is a URL; write it in ODBC's form, such as "
                "\"DRIVER=PostgreSQL Unicode;SERVER=localhost;DATABASE=app\"");
  }
  std::vector<Attribute> attributes;
  for (text = ascii::trim(text); !text.empty(); text = ascii::trim(text)) {
    if (text.starts_with(';')) {
      text.remove_prefix(1);
    } else {
      attributes.push_back(take_attribute(text, attributes.size() + 1));
    }
  }
  return attributes;
}

std::string brace(std::string_view value) {
  std::string braced = "{";
  for (const char c : value) {
    braced.append(c == '}' ? 2 : 1, c);
  }
  return braced + '}';
}

} // namespace forebay::odbc
