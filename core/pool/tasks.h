#pragma once

// The work that a pool gives to workers. Each takes a member that is resting or has come back, and
// ends with a dispatch. `heir` is the group whose waiter counts on the outcome.

#include "pool/state.h"

namespace forebay::pool {

// Null if the process has no slot left. With no `node`, `may_connect` must hold.
Member *start_connect(State &pool, Group &heir, std::shared_ptr<Node> node = nullptr);
void start_check(State &pool, Member &member, Group *heir);
// If it is `stale`, it is checked first.
void start_match(State &pool, Member &member, Group &heir, bool stale);
void start_reauthentication(State &pool, Member &member, Group &heir);
void start_reset(State &pool, Member &member, Group &heir);
void start_close(State &pool, Member &member, Ending ending = Ending::node, Group *heir = nullptr);

// Gives up on a task that is past its deadline, and on an heir that has waited long enough.
void supervise_task(State &pool, Member &member);

// Sets when the member expires, from `max_lifetime` and chance.
void draw_lifetime(State &pool, Member &member);

// Files the member under the labels that its resource has now.
void move_to_own_group(State &pool, Member &member);

// Drops the adapter of a closed pool that has no member left.
void let_go_if_finished(State &pool);

} // namespace forebay::pool
