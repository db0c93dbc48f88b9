#include "pool/supply.h"

#include "pool/dispatch.h"
#include "pool/tasks.h"
#include "pool/text.h"

#include <algorithm>

namespace forebay::pool {
namespace {

using namespace std::chrono_literals;

struct BackOff {
  Duration first;
  Duration longest;
};
constexpr BackOff kUnreachable{25ms, 500ms};
constexpr BackOff kRefused{1s, 60s};

// Taking a member that others are waiting for costs them a reset or connect too, so a group that
// has members of its own first waits a little for one of those.
bool worth_taking(const State &pool, const Member &member, const Group &group) {
  return member.group->waiters.empty() || group.members == 0 ||
         pool.now - group.waiters.front()->since >= kBrief;
}

// An idle one if there is any, which is then resting.
Member *pick_outdated(State &pool) {
  Member *busy = nullptr;
  for (Member &member : pool.members) {
    if (member.outdated) {
      if (pool.shelf.hold(member)) {
        return &member;
      }
      busy = &member;
    }
  }
  return busy;
}

Wait *next_waiter_of(const State &pool, const Identity &identity, uint64_t ticket) {
  Wait *wait = pool.waiters.head_after(ticket);
  while (wait != nullptr && wait->group->identity.get() != &identity) {
    wait = pool.waiters.head_after(wait->ticket);
  }
  return wait;
}

void note_ready(State &pool) {
  if (!pool.ready && pool.open() >= std::min(pool.settings.prewarm, pool.limit())) {
    pool.ready = true;
    pool.changed.notify_all();
  }
}

} // namespace

bool may_log_in(State &pool, const Identity &identity) {
  if (pool.now < identity.retry_at) {
    pool.schedule(identity.retry_at);
    return false;
  }
  const bool alone = !pool.settings.fail_fast &&
                     (identity.failures > 0 || (!identity.proven && pool.adapter->logs_in()));
  return !pool.drained && !(alone && identity.opening > 0) &&
         (pool.placement != nullptr || pool.stuck < pool.most_stuck());
}

bool may_connect(State &pool, const Identity &identity) {
  return may_log_in(pool, identity) && pool.may_open_more() &&
         (pool.placement == nullptr || pool.placement->next_node() != nullptr);
}

bool supply(State &pool, Group &group) {
  const Identity &identity = *group.identity;
  const bool may_open = may_connect(pool, identity);
  const bool may_grow = may_open && pool.has_room(identity);
  // Growing spares the labels of others, but a waiter with no time can be served only by a reset.
  if (may_grow && group.waiters.front()->deadline > pool.now) {
    return start_connect(pool, group) != nullptr;
  }
  const bool from_others =
      may_open && !may_grow && !pool.sole && identity.counted < pool.settings.max_per_identity;
  Member *victim =
      from_others ? pool.shelf.least_recently_used() : pool.shelf.least_recently_used(identity);
  const bool own = victim != nullptr && victim->group->identity == group.identity;
  const bool resettable = own && !victim->group->labels.empty() && !group.turned_down(*victim);
  if (may_grow && !resettable) {
    return start_connect(pool, group) != nullptr;
  }
  if (victim == nullptr || !worth_taking(pool, *victim, group) ||
      (!resettable && (!may_open || pool.sole))) {
    return false;
  }
  if (resettable) {
    start_reset(pool, *victim, group);
  } else if (!own && victim->adapter->reauthenticates()) {
    start_reauthentication(pool, *victim, group);
  } else {
    start_close(pool, *victim, Ending::evicted, &group);
    if (group.vetting != nullptr) {
      group.vetting->wants_new = true;
    }
  }
  return true;
}

void replenish(State &pool) {
  note_ready(pool);
  const int64_t floor = std::max(pool.settings.min_size, pool.ready ? 0 : pool.settings.prewarm);
  Group &home = pool.groups.home();
  pool.owed = std::clamp<int64_t>(pool.headroom(*home.identity), 0, pool.owed);
  while ((pool.staying() < floor || pool.owed > 0) && pool.has_room(*home.identity) &&
         !pool.host.exiting() && may_connect(pool, *home.identity) &&
         start_connect(pool, home) != nullptr) {
  }
}

void mark_outdated(State &pool, Member &member, Ending ending) {
  if (member.group->identity->login) {
    doom(pool, member, ending); // other logins connect only on demand
  } else if (!pool.sole && !member.doomed && member.task != Task::vacant) {
    note_ending(member, ending);
    pool.recount(member, [&] { member.outdated = true; });
    pool.shelf.hold(member);
  }
}

void replace_outdated(State &pool) {
  Group &home = pool.groups.home();
  if (pool.outdated == 0 || pool.opening + pool.closing + pool.owed > 0 || pool.host.exiting() ||
      !may_connect(pool, *home.identity)) {
    return;
  }
  if (pool.has_room(*home.identity)) {
    if (Member *successor = start_connect(pool, home)) {
      successor->supersedes = true;
    }
  } else if (Member *old = pick_outdated(pool); old->resting) {
    start_close(pool, *old, Ending::refresh);
    ++pool.owed;
  }
}

void doom(State &pool, Member &member, Ending ending) {
  if (member.doomed || (pool.sole && !pool.closed)) {
    return;
  }
  member.doomed = true;
  note_ending(member, ending);
  pool.recount(member, [&] { member.outdated = false; });
  if (pool.shelf.hold(member)) {
    start_close(pool, member, ending);
  }
}

void shed_surplus(State &pool) {
  const auto shed_while = [&](auto is_over) {
    for (auto member = pool.members.rbegin(); member != pool.members.rend(); ++member) {
      if (pool.shelf.hold(*member) && !pool.sole && is_over(*member->group->identity)) {
        start_close(pool, *member, Ending::surplus);
      }
    }
  };
  // Logins first, since what they give up may be all that the pool has to.
  shed_while([&](const Identity &own) { return own.staying() > pool.settings.max_per_identity; });
  shed_while([&](const Identity &) { return pool.staying() > pool.limit(); });
}

void note_connected(State &pool, Member &member) {
  Identity &identity = *member.group->identity;
  if (identity.failures > 0) {
    pool.log(FOREBAY_LOG_INFO, text("connected again, after {} failed tries", identity.failures));
  }
  end_back_off(pool, identity);
  identity.proven = true;
  note_server_answer(pool);
  if (std::exchange(member.supersedes, false) && pool.outdated > 0) {
    doom(pool, *pick_outdated(pool), Ending::refresh);
  }
}

void note_connect_failure(State &pool, Identity &identity, Error error) {
  ++pool.totals.connect_failures;
  if (pool.settings.fail_fast) {
    if (Wait *wait = next_waiter_of(pool, identity, 0)) {
      fail_wait(pool, *wait, std::move(error));
    }
    return;
  }
  const bool refused =
      error.status != FOREBAY_CONNECT_FAILED && error.status != FOREBAY_CONNECTION_LOST;
  if (refused) {
    note_server_answer(pool);
  } else {
    pool.reach.failure = error.message;
  }
  if (identity.failures == 0 || refused != identity.refused) {
    pool.log(FOREBAY_LOG_WARNING, text("cannot connect: {}", error.message));
    identity.failures = 0;
  }
  const auto [first, longest] = refused ? kRefused : kUnreachable;
  const Duration pause = std::min(longest, first * (1 << std::min(identity.failures++, 16)));
  // Spread out, so that many processes do not all come back at once.
  identity.retry_at =
      pool.now + std::chrono::round<Duration>(pause * (0.75 + pool.host.random() / 2));
  identity.refused = refused;
  identity.last_failure = std::move(error);
  if (!identity.login) {
    pool.refusing = refused;
  }
  if (refused) {
    uint64_t ticket = 0;
    while (Wait *wait = next_waiter_of(pool, identity, ticket)) {
      ticket = wait->ticket;
      fail_wait(pool, *wait, *identity.last_failure);
    }
    pool.changed.notify_all();
  }
}

void note_node_failure(State &pool, Identity &identity) {
  if (pool.settings.fail_fast && pool.placement != nullptr) {
    if (std::string cause = pool.placement->why_none(); !cause.empty()) {
      note_connect_failure(pool, identity, {FOREBAY_CONNECT_FAILED, std::move(cause)});
      return;
    }
  }
  ++pool.totals.connect_failures;
}

void end_back_off(State &pool, Identity &identity) {
  identity.proven = identity.proven && !identity.refused;
  identity.failures = 0;
  identity.refused = false;
  identity.retry_at = {};
  identity.last_failure.reset();
  if (!identity.login) {
    pool.refusing = false;
  }
}

void note_lost(State &pool, Member &member, const std::string &cause) {
  ++pool.totals.lost;
  pool.reach.lost_one = true;
  note_ending(member, Ending::lost);
  if (member.node != nullptr) {
    if (Placement *placement = pool.placement_of(member)) {
      placement->note_lost(member, cause);
    }
    return;
  }
  if (member.suspect) {
    return; // by the loss that made it so
  }
  pool.log(FOREBAY_LOG_WARNING, text("connection {} was lost, so the others will be checked: {}",
                                     member.slot->resource_id.load(), cause));
  for (Member &peer : pool.members) {
    if (peer.resource != nullptr) {
      peer.suspect = true;
      pool.shelf.hold(peer);
    }
  }
}

} // namespace forebay::pool
