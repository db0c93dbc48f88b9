#pragma once

#include "cluster/settings.h"

namespace forebay::cluster::etcd {

// One of etcd's members.
struct Url {
  bool tls = false;
  Address address;
};

// Those of `discovery_url`, in order. Throws FOREBAY_INVALID_ARGUMENT.
std::vector<Url> urls_of(const Settings &settings);
std::string to_text(const Url &url);

// "host" or "host:port".
std::optional<Address> parse_authority(std::string_view written, uint16_t default_port);

} // namespace forebay::cluster::etcd
