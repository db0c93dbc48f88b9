#pragma once

// The process's pools, by handle and by name.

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

// Throws FOREBAY_NOT_FOUND, with the nearest name.
uint64_t pool_named(std::string_view name);
// Oldest first.
std::vector<uint64_t> open_pools();

std::shared_ptr<const BorrowPolicy> policy_of(uint64_t handle);
void change_policy(uint64_t handle, const std::function<void(BorrowPolicy &)> &change);

void configure_pool(uint64_t handle, std::span<const Assignment> changes);
// An empty `timeout` is the pool's.
void close_pool(uint64_t handle, std::optional<Duration> timeout);

// A pool as it is meant to be.
struct Declaration {
  std::string place; // for refusals
  std::shared_ptr<const Options> options;
  std::shared_ptr<pool::Adapter> adapter;
  uint64_t handle = 0;
};

// Makes the pools of `before` into those of `after`, and fills in their handles: all or nothing. A
// pool whose declaration is the same is left as it is, and one that is left out is closed.
void redeclare(std::span<const Declaration> before, std::span<Declaration> after);

// Sets up the registry's fork hooks. Call it before adding hooks for a lock that is held while the
// registry or the runtime is used, so that a fork takes that lock first.
void prepare_registry_for_forks();

// Connections that are still open after `patience` are no error.
void close_quietly(const pool::Pool &pool, Duration patience);

} // namespace forebay::manager
