#pragma once

#include "manager/handles.h"
#include "manager/nodes.h"
#include "manager/registry.h"
#include "odbc/adapter.h"
#include "pool/runtime.h"

namespace forebay::manager {

// A pool of ODBC connections that has no handle, and reports a failed connect at once. It closes
// with this object; a borrow goes on until it is returned.
class PrivatePool {
public:
  explicit PrivatePool(const Values &values) : pool_(open(values)) {}
  PrivatePool(const PrivatePool &) = delete;
  PrivatePool &operator=(const PrivatePool &) = delete;
  ~PrivatePool() { close_quietly(pool_, {}); }

  const pool::Pool &get() const { return pool_; }

private:
  static pool::Pool open(Values values) {
    values.fail_fast = true;
    values.min_size = values.prewarm = 0;
    return pool::Runtime::instance().open(private_key(), values, odbc::make_adapter(values),
                                          placement_for(values));
  }

  pool::Pool pool_;
};

} // namespace forebay::manager
