#pragma once

#include "cluster/etcd/gateway.h"
#include "cluster/etcd/keys.h"

namespace forebay::cluster::etcd {

// Reads the keys under `prefix`, then follows their changes, and gives each state to `show`. It
// returns when it should be called again: etcd has said nothing for `quiet`, and so may be frozen,
// or has compacted away changes that we had yet to see.
void mirror(Gateway &gateway, const std::string &prefix, Duration quiet,
            const std::function<void(const Keys &)> &show);

} // namespace forebay::cluster::etcd
