#pragma once

#include "pool/state.h"

namespace forebay::pool {

// Starts one task that will give the group a member: a connect, or the reset or close of an idle
// member that is of no use to it as it is. False if nothing can be started now.
bool supply(State &pool, Group &group);

// Connects up to `prewarm` and `min_size`, and in the place of members that were replaced.
void replenish(State &pool);

// Members marked outdated are replaced one at a time, the new one first where there is room.
void mark_outdated(State &pool, Member &member);
void replace_outdated(State &pool);

// It closes now if it is idle, or else when it comes back.
void doom(State &pool, Member &member);
// Closes idle members while the pool is above its limit; lent ones go as they come back.
void shed_surplus(State &pool);

void note_connected(State &pool, Member &member);
void note_connect_failure(State &pool, Identity &identity, Error error);
void end_back_off(State &pool, Identity &identity);
// One lost connection makes the others suspect.
void note_lost(State &pool, Member &member, const std::string &cause);

} // namespace forebay::pool
