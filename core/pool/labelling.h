#pragma once

// A borrower's view of its labels. Each may replace a labelled resource that has died unused, so
// that the borrower sees what it has to set up again.

#include "pool/call.h"

namespace forebay::pool {

Labels labels_of(Call &call);
// What the request asked for and the borrow lacks.
Labels unmatched_labels_of(Call &call);

// Takes a new borrow's first look, unless that might wait. If true, neither of those will.
bool look_at_once(uint64_t handle);

} // namespace forebay::pool
