#pragma once

#include "pool/state.h"

namespace forebay::pool {

// The idle member that best suits the group as it is: one with the same labels; else, with
// `closest_match`, the weightiest that has no other names; else a clean one. Null if there is none.
// It passes over those that the adapter's `match` has turned down.
Member *choose_idle(State &pool, Group &group);

} // namespace forebay::pool
