#include "entry.h"
#include "manager/registry.h"
#include "option.h"
#include "request.h"

using namespace forebay;
using namespace forebay::capi;
using manager::find_pool;

int32_t forebay_pool_open(const forebay_pool_config *config, forebay_pool *pool,
                          forebay_error **error) {
  return guarded(error, [&] {
    forebay_pool &opened = output(pool, "pool");
    opened = manager::open_pool(assignments_of(config));
  });
}

int32_t forebay_pool_open_options(const forebay_option *options, size_t option_count,
                                  forebay_pool *pool, forebay_error **error) {
  return guarded(error, [&] {
    forebay_pool &opened = output(pool, "pool");
    opened = manager::open_pool(assignments_of(options, option_count));
  });
}

int32_t forebay_pool_wait_ready(forebay_pool pool, int64_t timeout_ms, forebay_error **error) {
  return guarded(error, [&] { find_pool(pool).wait_ready(timeout_or_pools(pool, timeout_ms)); });
}

int32_t forebay_pool_name(forebay_pool pool, char *name, size_t capacity, forebay_error **error) {
  return guarded(error, [&] { copy_out(find_pool(pool).name(), name, capacity, "name"); });
}

int32_t forebay_pool_configure(forebay_pool pool, const forebay_option *options,
                               size_t option_count, forebay_error **error) {
  return guarded(error,
                 [&] { manager::configure_pool(pool, assignments_of(options, option_count)); });
}

int32_t forebay_pool_refresh(forebay_pool pool, forebay_error **error) {
  return guarded(error, [&] { find_pool(pool).refresh(); });
}

int32_t forebay_pool_purge(forebay_pool pool, forebay_error **error) {
  return guarded(error, [&] { find_pool(pool).purge(); });
}

int32_t forebay_pool_suspend(forebay_pool pool, forebay_error **error) {
  return guarded(error, [&] { find_pool(pool).set_suspended(true); });
}

int32_t forebay_pool_resume(forebay_pool pool, forebay_error **error) {
  return guarded(error, [&] { find_pool(pool).set_suspended(false); });
}

int32_t forebay_pool_close(forebay_pool pool, int64_t timeout_ms, forebay_error **error) {
  return guarded(error, [&] { manager::close_pool(pool, timeout_of(timeout_ms)); });
}

int32_t forebay_pool_stats(forebay_pool pool, forebay_stats *stats, forebay_error **error) {
  return guarded(error, [&] { write_struct(stats, find_pool(pool).stats(), "stats"); });
}
