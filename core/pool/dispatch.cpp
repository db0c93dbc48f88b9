#include "pool/dispatch.h"

#include "pool/choice.h"
#include "pool/reports.h"
#include "pool/supply.h"
#include "pool/tasks.h"

namespace forebay::pool {
namespace {

using namespace std::chrono_literals;

// Newcomers may pass a waiter for this long. Handing every return to a sleeping thread would cost a
// context switch for each borrow, and keep the queue from ever draining.
constexpr Duration kBargingWindow = 1ms;
// While a login is refused, a newcomer waits only this long for one of its lent connections.
constexpr Duration kPatienceWhileRefused = 250ms;

bool overdue(const State &pool, const Wait &wait) {
  return pool.now - wait.since >= kBargingWindow;
}

bool needs_check(const State &pool, const Member &member) {
  return !pool.sole &&
         (member.suspect || pool.now - member.alive_at >= pool.settings.validate_after);
}

// Whether the pool must see each borrow and return of this member.
bool keep_slow(const State &pool, const Member &member) {
  return member.outdated || member.upkeep_due || pool.suspended || pool.is_surplus(member) ||
         pool.settings.validate_after < 2 * kTick; // too short for sampling to tell
}

uint64_t idle_word(const State &pool, const Member &member) {
  const uint64_t generation = member.slot->word.load(std::memory_order_relaxed) & word::kGeneration;
  return generation | word::kIdle | (!member.group->key.empty() || pool.vetting ? word::kKeyed : 0);
}

// The member is resting or tended, so nobody else can change its word.
uint64_t lend(State &pool, Member &member, const Group &asker, Holder holder) {
  set_resting(member, false);
  uint64_t lent = word::lent(idle_word(pool, member));
  const bool timed = measure_lend(pool, member, lent & word::kGeneration);
  lent |= timed || !member.listed || keep_slow(pool, member) ? word::kSlow : 0;
  if (&asker != member.group) {
    member.asked = asker.labels;
    member.asked_in = lent & word::kGeneration;
  }
  member.slot->holder.store(holder, std::memory_order_relaxed);
  member.slot->word.store(lent, std::memory_order_release);
  pool.observe(member, lent);
  pool.watch(member);
  return handle_of(*member.slot, lent);
}

void complete(State &pool, Wait &wait) {
  std::shared_ptr<Wait> done = pool.waiters.remove(wait);
  wait.changed.notify_all();
  if (wait.on_done) {
    pool.to_call_back.push_back(std::move(done));
  }
}

void hand_over(State &pool, Member &member, Wait &wait) {
  wait.handle = lend(pool, member, *wait.group, wait.holder);
  if (wait.holder.thread != 0) { // or it is for a dead connection's stand-in, and is no borrow
    pool.measures.wait.add(pool.now - wait.since);
    pool.measures.load.waited += in_seconds(pool.now - wait.since);
  }
  complete(pool, wait);
}

void put_to_rest(State &pool, Member &member, bool just_used) {
  member.slot->word.store(idle_word(pool, member) | word::kSlow, std::memory_order_release);
  set_resting(member, true);
  pool.shelf.list(member, just_used);
}

// Lets fast borrows at a resting member again.
void open_to_hints(State &pool, Member &member) {
  if (!std::exchange(member.to_rest, false) && !keep_slow(pool, member) && !member.suspect &&
      pool.sampler.to_time == 0) {
    set_resting(member, false);
    member.slot->word.store(idle_word(pool, member), std::memory_order_release);
    pool.watch(member);
  }
}

// Serves the waiter, or starts what it and those behind it in its group need.
void attend(State &pool, Wait &wait) {
  Group &group = *wait.group;
  while (Member *member = choose_idle(pool, group)) {
    const bool stale = needs_check(pool, *member);
    if (!stale && !pool.vetting) {
      hand_over(pool, *member, wait);
      return;
    }
    // A connect on its way is no reason to leave this one idle: it may take all of its timeout.
    if (group.mending >= static_cast<int64_t>(group.waiters.size())) {
      return;
    }
    pool.vetting ? start_match(pool, *member, group, stale) : start_check(pool, *member, &group);
  }
  while (!group.covered() && supply(pool, group)) {
  }
}

void attend_all(State &pool) {
  uint64_t ticket = 0;
  while (Wait *wait = pool.waiters.head_after(ticket)) {
    if (pool.shelf.empty() && !(pool.has_room() && pool.may_open_more())) {
      return;
    }
    ticket = wait->ticket;
    attend(pool, *wait);
  }
}

// Sends the member on to a worker if it must not be lent as it is.
bool divert(State &pool, Member &member) {
  if (pool.closed || (!pool.sole && (member.doomed || pool.is_surplus(member)))) {
    start_close(pool, member, Ending::surplus);
    return true;
  }
  if (member.upkeep_due) {
    start_check(pool, member, member.group);
    return true;
  }
  return false;
}

// Gives a returned member, now resting, to the oldest waiter or to whoever comes first. False if it
// takes a full dispatch to tell.
bool pass_on(State &pool, Member &member) {
  Wait *oldest = pool.waiters.oldest();
  if (oldest == nullptr) {
    open_to_hints(pool, member);
    return !member.outdated;
  }
  if (oldest->group != member.group || keep_slow(pool, member) || needs_check(pool, member)) {
    return false;
  }
  if (overdue(pool, *oldest) || oldest->sleepers == 0) {
    hand_over(pool, member, *oldest);
    return false;
  }
  // The waiter dispatches when it wakes, which flags the slot again if a newcomer has it by then.
  open_to_hints(pool, member);
  if (!std::exchange(oldest->nudged, true)) {
    oldest->changed.notify_all();
  }
  return true;
}

} // namespace

void dispatch(State &pool) {
  if (pool.closed) {
    return;
  }
  replace_outdated(pool);
  if (!pool.suspended) {
    attend_all(pool);
  }
  replenish(pool);
}

uint64_t lend_at_once(State &pool, Group &group, Holder holder, bool needs_every_label) {
  if (pool.suspended || pool.vetting) {
    return 0;
  }
  if (const Wait *oldest = pool.waiters.oldest(); oldest != nullptr && overdue(pool, *oldest)) {
    dispatch(pool);
    if (!group.waiters.empty()) {
      return 0;
    }
  }
  Member *member = choose_idle(pool, group);
  if (member == nullptr || (needs_every_label && member->group->labels != group.labels)) {
    return 0;
  }
  return needs_check(pool, *member) ? 0 : lend(pool, *member, group, holder);
}

void enqueue(State &pool, Group &group, const std::shared_ptr<Wait> &wait, Duration timeout) {
  wait->since = pool.now;
  wait->deadline = after(pool.now, timeout);
  pool.waiters.push(group, wait);
  dispatch(pool);
  if (wait->done()) {
    return;
  }
  const Identity &identity = *group.identity;
  if (!group.covered() && static_cast<int64_t>(pool.waiters.size()) > pool.settings.max_waiting) {
    fail_wait(pool, *wait, explain_full_queue(pool));
    return;
  }
  Time deadline = wait->deadline;
  if (identity.refused && identity.opening == 0) {
    deadline = std::min(deadline, pool.now + (identity.counted > 0 ? kPatienceWhileRefused : 0s));
  }
  pool.waiters.move_deadline(*wait, std::max(deadline, pool.mending_until));
  ++pool.totals.waits;
  expire_waits(pool);
}

void await(State &pool, Lock &lock, Wait &wait, Time until) {
  while (!wait.done() && pool.now < until) {
    ++wait.sleepers;
    lock.sleep(wait.changed, std::min(until, wait.deadline));
    --wait.sleepers;
    if (std::exchange(wait.nudged, false)) {
      dispatch(pool);
    }
    expire_waits(pool);
  }
}

void fail_wait(State &pool, Wait &wait, Error error) {
  wait.error = std::move(error);
  complete(pool, wait);
}

void expire_waits(State &pool) {
  while (Wait *wait = pool.waiters.next_to_expire()) {
    if (wait->deadline > pool.now) {
      pool.schedule(wait->deadline);
      return;
    }
    Error error = explain_wait(pool, *wait);
    pool.totals.timeouts += error.status == FOREBAY_TIMEOUT ? 1 : 0;
    fail_wait(pool, *wait, std::move(error));
  }
}

void take_back(State &pool, Member &member) {
  const uint64_t returned = member.slot->word;
  pool.observe(member, returned);
  measure_return(pool, member);
  member.idle_since = member.alive_at = pool.now;
  if (member.task == Task::vacant) {
    pool.remove_member(member);
    let_go_if_finished(pool);
  } else if (pool.closed || (!pool.sole && (member.doomed || (returned & word::kBroken) != 0))) {
    start_close(pool, member, Ending::discarded);
  } else if ((returned & (word::kUsed | word::kBroken)) != 0) {
    start_reset(pool, member, member.group->identity->clean());
  } else {
    move_to_own_group(pool, member);
    Placement *placement = pool.placement_of(member);
    if (!divert(pool, member) && (placement == nullptr || !placement->moves(member))) {
      put_to_rest(pool, member, true);
      if (pass_on(pool, member)) {
        return;
      }
    }
  }
  dispatch(pool);
}

void take_in(State &pool, Member &member, Group *heir, bool just_used) {
  // Asked first, as the move may forget a group that has no waiter.
  const bool awaited = heir != nullptr && !heir->waiters.empty();
  member.alive_at = pool.now;
  move_to_own_group(pool, member);
  if (divert(pool, member)) {
    return;
  }
  if (awaited && !pool.suspended && !member.suspect) {
    hand_over(pool, member, *heir->waiters.front());
  } else {
    put_to_rest(pool, member, just_used);
  }
}

} // namespace forebay::pool
