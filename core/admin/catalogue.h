#pragma once

// The pools of this process that operators see: the named ones, and those of `connect`.

#include "manager/options.h"
#include "pool/pool.h"

namespace forebay::admin {

struct Listed {
  std::string name;
  pool::Pool pool;
  std::shared_ptr<const manager::Options> options;
  uint64_t handle = 0;

  bool is_implicit() const { return handle == 0; }
};

Listed listed_by_handle(uint64_t handle);
std::vector<Listed> list_pools();
// Throws FOREBAY_NOT_FOUND.
Listed find_listed(const std::string &name);

// Asks the servers of the named pools how they are, and waits up to `patience` for their answers.
void probe_pools(Duration patience);

} // namespace forebay::admin
