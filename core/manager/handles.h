#pragma once

// What each pool handle stands for.

#include "manager/borrowing.h"
#include "pool/error.h"
#include "pool/pool.h"
#include "pool/slot.h"

#include <deque>

namespace forebay::manager {

// Changes only under both its own lock and the registry's.
struct Entry {
  std::mutex mutex; // so that look-ups of different pools share no lock
  uint64_t handle = 0;
  std::optional<pool::Pool> pool;
  std::shared_ptr<const BorrowPolicy> policy; // null once closed
};

inline Error closed_pool() { return {FOREBAY_POOL_CLOSED, "this pool is closed"}; }

// One for the process. All but `look_up` need the registry's lock.
class Handles {
public:
  // Gives what `read` makes of the entry, under its lock.
  template <typename Read> static auto look_up(uint64_t handle, Read read) {
    if (Entry *entry = entries_[handle % kMostPools]) {
      const std::lock_guard lock(entry->mutex);
      if (entry->handle == handle && entry->pool) {
        return read(*entry);
      }
      if ((handle ^ entry->handle) % pool::word::kOneGeneration == 0 && handle < entry->handle) {
        throw closed_pool();
      }
    }
    throw Error(FOREBAY_STALE_HANDLE, "not a pool's handle");
  }

  // Throws unless `count` more pools can be open.
  void require_room(int64_t count) const;
  // `make` is given the new handle.
  uint64_t add(const std::function<pool::Pool(uint64_t)> &make,
               std::shared_ptr<const BorrowPolicy> policy);
  // Marks an open pool's entry as closed. It still answers, until it is used again.
  void retire(uint64_t handle);
  void restart_in_child() const;

private:
  static constexpr uint64_t kMostPools = 1U << 14;

  Entry &vacant_entry();

  static constinit inline std::array<std::atomic<Entry *>, kMostPools> entries_{};
  size_t used_ = 0;
  std::deque<Entry *> closed_;
};

// A key for a pool that has no handle, and so is known only to its maker.
uint64_t private_key();

} // namespace forebay::manager
