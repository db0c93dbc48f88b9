#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace forebay::cluster {

inline constexpr size_t kMostNodes = 1000;

struct Address {
  std::string host; // in lower case; a numeric one is in its shortest form, with no brackets
  uint16_t port = 0;

  auto operator<=>(const Address &) const = default;
};

// "host:port" or "[::1]:port", with any spaces round it. The host has only what a name or number
// can, so it is safe in a connection string.
std::optional<Address> parse_address(std::string_view written);
std::string to_text(const Address &address);

bool is_numeric(const std::string &host);
// Its numeric addresses, sorted. It may block, and throws FOREBAY_CONNECT_FAILED.
std::vector<std::string> resolve(const std::string &host);

} // namespace forebay::cluster
