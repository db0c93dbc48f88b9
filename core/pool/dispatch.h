#pragma once

#include "pool/state.h"

namespace forebay::pool {

// Serves the waiters that can be served, and starts what the others and `min_size` need. Called
// after every change that could help: that is the rule against lost capacity.
void dispatch(State &pool);

// Lends an idle member to a newcomer, if that is fair and needs no round trip. Else gives 0.
uint64_t lend_at_once(State &pool, Group &group, Holder holder, bool needs_every_label = false);

// Queues a waiter, which may be done by the time that this returns.
void enqueue(State &pool, Group &group, const std::shared_ptr<Wait> &wait, Duration timeout);
// Sleeps until the wait is done, or `until` has come.
void await(State &pool, Lock &lock, Wait &wait, Time until);
void fail_wait(State &pool, Wait &wait, Error error);
void expire_waits(State &pool);

// Takes a member from the last one out of its slot.
void take_back(State &pool, Member &member);
// Takes a member that a task has just proved alive.
void take_in(State &pool, Member &member, Group *heir, bool just_used = false);

} // namespace forebay::pool
