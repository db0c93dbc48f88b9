#pragma once

// The process's pools, by handle.

#include "manager/borrowing.h"
#include "pool/pool.h"

#include <span>

namespace forebay::manager {

// With no `adapter`, a pool of ODBC connections.
uint64_t open_pool(std::span<const Assignment> options,
                   const std::shared_ptr<pool::Adapter> &adapter = nullptr);

// Throws FOREBAY_STALE_HANDLE for a made-up handle, and FOREBAY_POOL_CLOSED for a pool that closed
// too long ago to be remembered.
pool::Pool find_pool(uint64_t handle);

std::shared_ptr<const BorrowPolicy> policy_of(uint64_t handle);
void change_policy(uint64_t handle, const std::function<void(BorrowPolicy &)> &change);

void configure_pool(uint64_t handle, std::span<const Assignment> changes);
// An empty `timeout` is the pool's.
void close_pool(uint64_t handle, std::optional<Duration> timeout);

} // namespace forebay::manager
