#pragma once

#include "cluster/address.h"
#include "pool/endpoint.h"

namespace forebay::cluster {

enum class Discovery { none, galera, patroni, etcd };

// Defaults, ranges and meanings are in the option table of core/manager.
struct Settings {
  std::vector<Address> nodes;
  pool::Role node_role = pool::Role::primary;
  Discovery discovery = Discovery::none;
  std::vector<std::string> discovery_url; // as written; each may hold several, with commas
  std::string service;
  std::optional<std::string> discovery_user;
  std::optional<std::string> discovery_password;
  std::optional<std::string> discovery_ca_file;
  std::optional<std::string> discovery_cert_file;
  std::optional<std::string> discovery_key_file;

  bool uses_etcd() const { return discovery == Discovery::patroni || discovery == Discovery::etcd; }
  bool is_clustered() const { return !nodes.empty() || uses_etcd(); }

  bool operator==(const Settings &) const = default;
};

} // namespace forebay::cluster
