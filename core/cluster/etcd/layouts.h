#pragma once

// What the keys under a service's prefix say about its nodes.

#include "cluster/discovery.h"
#include "cluster/etcd/keys.h"

#include <set>

namespace forebay::cluster::etcd {

struct Reading {
  Listing listing; // sorted, and perhaps empty
  std::set<std::string> warnings;
};

// It ends with a slash, so that "orders" does not take in "orders-test".
std::string prefix_of(const Settings &settings);

Reading read_nodes(const Settings &settings, const Keys &keys);

} // namespace forebay::cluster::etcd
