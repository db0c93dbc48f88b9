#pragma once

#include "pool/state.h"

namespace forebay::pool {

// Does what has come due, and schedules the next tick. Calls no resource but to sever it.
void tick(State &pool);

} // namespace forebay::pool
