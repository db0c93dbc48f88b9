#pragma once

#include "cluster/address.h"
#include "manager/options.h"

namespace forebay::admin {

struct Settings {
  bool is_off = false;
  cluster::Address address;       // numeric
  std::string token;              // empty to have one generated
  std::vector<std::string> hosts; // names that a request may give, in lower case
  std::string file;               // that has these as its [admin]

  bool operator==(const Settings &) const = default;
};

// Reads `token_file`, or writes a new token there. Throws FOREBAY_INVALID_ARGUMENT.
Settings read_settings(std::span<const manager::Assignment> options, const std::string &file);

std::string generate_token();
// In a time that does not tell how much of it matched.
bool is_same_token(std::string_view given, std::string_view token);

// `header` is a request's Host. A page that has pointed its own name at this address is refused.
bool is_own_host(const Settings &settings, std::string_view header);

} // namespace forebay::admin
