#pragma once

#include "cluster/discovery.h"

namespace forebay::cluster::etcd {

// For settings that use etcd. Throws FOREBAY_INVALID_ARGUMENT if they could never work.
void check(const Settings &settings);

// Follows etcd on a thread of its own. The settings have passed `check`. Throws if there is no
// thread to be had.
std::unique_ptr<Watch> watch(const Settings &settings, Tidings tidings);

} // namespace forebay::cluster::etcd
