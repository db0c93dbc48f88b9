#pragma once

// What an adapter needs to know of a pool that has nodes.

#include "pool/time.h"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace forebay::pool {

// Where to connect. Both texts hold only letters, digits and ".-_:%".
struct Endpoint {
  std::string host;    // as it was listed, which a certificate may name
  std::string address; // numeric; IPv6 has no brackets
  uint16_t port = 0;

  bool operator==(const Endpoint &) const = default;
};

enum class Role { primary, replica, any };

// What the pool asks a resource about its node.
struct Survey {
  Role role = Role::primary;
  bool wants_peers = false;
  // No node serves, so if this one cannot, keep asking it for this long: it may be being promoted.
  Duration patience{};
};

struct Findings {
  std::string unfit;              // why it cannot serve, such as "it is read-only"; empty if it can
  std::vector<std::string> peers; // each "host:port"
};

// `state` is one of forebay.h's.
using NodeListener =
    std::function<void(const std::string &node, int32_t state, const std::string &reason)>;

} // namespace forebay::pool
