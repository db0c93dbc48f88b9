#pragma once

#include "pool/state.h"

namespace forebay::pool {

// False while the login is backing off, or is being tried alone.
bool may_log_in(State &pool, const Identity &identity);
// Also within `connect_concurrency`, and with a node to go to. It does not ask for room.
bool may_connect(State &pool, const Identity &identity);

// Starts one task that will give the group a member: a connect, or the reset or close of an idle
// member that is of no use to it as it is. False if nothing can be started now.
bool supply(State &pool, Group &group);

// Connects up to `prewarm` and `min_size`, and in the place of members that were replaced.
void replenish(State &pool);

// Members marked outdated are replaced one at a time, the new one first where there is room.
void mark_outdated(State &pool, Member &member, Ending ending);
void replace_outdated(State &pool);

// It closes now if it is idle, or else when it comes back.
void doom(State &pool, Member &member, Ending ending = Ending::node);
// Closes idle members while the pool or their login is above its limit; lent ones go as they come
// back.
void shed_surplus(State &pool);

void note_connected(State &pool, Member &member);
void note_connect_failure(State &pool, Identity &identity, Error error);
// The node was to blame, and its Placement does the backing off.
void note_node_failure(State &pool, Identity &identity);
void end_back_off(State &pool, Identity &identity);
// One lost connection makes the others of its node suspect.
void note_lost(State &pool, Member &member, const std::string &cause);

} // namespace forebay::pool
