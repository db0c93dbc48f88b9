#include "odbc/connection_string.h"
#include "pool/ascii.h"
#include "pool/error.h"
#include "property.h"

using namespace forebay;
using namespace forebay::odbc;

namespace {

std::string written_out(const std::vector<Attribute> &attributes) {
  std::string result;
  for (const Attribute &attribute : attributes) {
    result +=
        attribute.key + "=" + (attribute.braced ? brace(attribute.value) : attribute.value) + ";";
  }
  return result;
}

bool same(const Attribute &a, const Attribute &b) {
  return a.key == b.key && a.value == b.value && a.braced == b.braced;
}

} // namespace

void check_properties(std::string_view input) {
  if (input.find('\0') == std::string_view::npos) {
    const auto around = parse_connection_string("A=" + brace(input) + ";B=1");
    require(around.size() == 2 && around[0].value == input, "a braced value stays one value");
  }
  std::vector<Attribute> attributes;
  try {
    attributes = parse_connection_string(input);
  } catch (const Error &error) {
    require(error.status == FOREBAY_INVALID_ARGUMENT, "a refusal is an invalid argument");
    require(std::ranges::none_of(error.message,
                                 [](char c) { return ascii::is_wide(c) || ascii::is_control(c); }),
            "a refusal quotes nothing");
    return;
  }
  // The leading ";" keeps a key with "://" in it from looking like a URL.
  require(
      std::ranges::equal(attributes, parse_connection_string(";" + written_out(attributes)), same),
      "attributes survive being written and read again");
}
