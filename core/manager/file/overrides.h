#pragma once

#include "manager/file/sections.h"

namespace forebay::manager {

struct Remark {
  std::string pool;
  std::string message;
};

// Lets each FOREBAY_<POOL>_<OPTION> replace what the file says. Gives a remark on each variable
// that names a pool and no option; it is no error, as other programs set such names too.
std::vector<Remark> apply_overrides(std::vector<PoolSection> &pools,
                                    const Environment &environment);

} // namespace forebay::manager
