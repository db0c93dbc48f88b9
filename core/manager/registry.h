#pragma once

// The process's pools, by handle.

#include "manager/options.h"
#include "pool/pool.h"

#include <span>

namespace forebay::manager {

uint64_t open_pool(std::span<const Assignment> options);

// Throws FOREBAY_STALE_HANDLE for a made-up handle, and FOREBAY_POOL_CLOSED for a pool that closed
// too long ago to be remembered.
pool::Pool find_pool(uint64_t handle);

void configure_pool(uint64_t handle, std::span<const Assignment> changes);
// An empty `timeout` is the pool's.
void close_pool(uint64_t handle, std::optional<Duration> timeout);

} // namespace forebay::manager
