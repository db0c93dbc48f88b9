#pragma once

// The implicit pools, by what their options mean.

#include "manager/options.h"
#include "pool/pool.h"

namespace forebay::manager {

// Everything that tells one implicit pool from another.
struct Recipe {
  std::shared_ptr<const Options> options; // as they were written
  Values values;                          // with the connection string's meaning in its place
  std::string connection_string;
  std::string folder;  // where its relative paths start
  bool follows_folder; // it has some
  bool embedded;
};

// `written` has the connection string first.
Recipe recipe_for(std::span<const Assignment> written);

// Closes when the last that holds it lets go, so no eviction can fail a caller who is waiting.
struct ImplicitPool {
  explicit ImplicitPool(const Recipe &recipe);
  ImplicitPool(const ImplicitPool &) = delete;
  ImplicitPool &operator=(const ImplicitPool &) = delete;
  ~ImplicitPool();

  // `min_size` holds from the first of these on, so that a wrong password is tried only once.
  uint64_t acquire(const pool::Request &request);

  const Values values; // as in its recipe
  const std::shared_ptr<const Options> options;
  const uint64_t key;
  const pool::Pool pool;
  std::atomic<bool> has_lent{false};
  int64_t borrows_seen = 1; // by the last look for one to evict, under the table's lock
};

// Null if there is none.
std::shared_ptr<ImplicitPool> find_shared(const Recipe &recipe);

// For operators. It keeps none from being evicted.
std::vector<std::pair<pool::Pool, std::shared_ptr<const Options>>> shared_pools();

// Gives `made`, or the equal one that came first. Evicts pools that have lain unused.
std::shared_ptr<ImplicitPool> share(const std::shared_ptr<ImplicitPool> &made);

// For a pool whose database ends with its one connection. Others may have opened the same one by
// name, so the next connect must not come before a close that is under way.
void note_transient(const ImplicitPool &pool);
void await_transient_closes(const Recipe &recipe);

} // namespace forebay::manager
