// What becomes of a member once a worker is done with it.

#include "pool/dispatch.h"
#include "pool/errand.h"
#include "pool/supply.h"
#include "pool/tasks.h"

namespace forebay::pool {
namespace {

constinit std::atomic<uint64_t> resource_ids{0};

void begin_life(State &pool, Member &member) {
  const Settings &settings = pool.settings;
  Slot &slot = *member.slot;
  slot.resource_id = ++resource_ids;
  slot.first_borrow = (slot.word + word::kOneGeneration) & word::kGeneration;
  member.opened_at = member.idle_since = pool.now;
  draw_lifetime(pool, member);
  if (pool.next_chores == kNever) {
    pool.next_reap = after(pool.now, settings.reap_interval);
  }
  pool.next_chores = std::min(
      {pool.next_chores, pool.next_reap, member.expires, after(pool.now, settings.keepalive)});
  pool.schedule(pool.next_chores);
}

void conclude_connect(State &pool, Member &member, Errand &errand, Group *heir) {
  Placement *placement = pool.placement_of(member);
  if (member.node != nullptr) {
    ++(errand.failure ? member.node->totals.connect_failures : member.node->totals.opened);
  }
  if (errand.failure) {
    Identity &identity = *member.group->identity;
    const bool blamed =
        placement != nullptr && placement->note_connect_failed(member, *errand.failure);
    // One that was given up, or whose options have changed since, says nothing of the next.
    if (blamed && !member.stuck) {
      note_node_failure(pool, identity);
    } else if (!member.doomed && member.adapter == pool.adapter) {
      pool.refused_secret = identity.login ? pool.refused_secret : errand.secret_version;
      note_connect_failure(pool, identity, std::move(*errand.failure));
    }
    pool.remove_member(member);
    return;
  }
  member.resource = std::move(errand.made);
  begin_life(pool, member);
  ++pool.totals.opened;
  pool.measures.connect.add(pool.now - member.task_began);
  if (!member.doomed) {
    note_connected(pool, member);
  }
  if (placement != nullptr) {
    placement->note_connected(member, errand.findings);
  }
  if (!errand.findings.unfit.empty()) {
    note_node_failure(pool, *member.group->identity);
  }
  if (member.doomed || pool.sole) {
    start_close(pool, member, Ending::surplus);
    return;
  }
  pool.sole = member.resource->irreplaceable();
  if (pool.sole) {
    pool.recount(member, [&] { member.outdated = false; });
  }
  take_in(pool, member, heir);
}

// One that fails is closed, and unless the login was refused, the waiter then has a new one made.
void conclude_reauthentication(State &pool, Member &member, Errand &errand, Group *heir) {
  if (errand.accepted && !errand.failure && !member.doomed) {
    note_connected(pool, member);
    take_in(pool, member, heir);
    return;
  }
  if (errand.failure && errand.failure->status == FOREBAY_LOGIN_REFUSED && !member.doomed) {
    note_connect_failure(pool, *member.group->identity, std::move(*errand.failure));
  }
  start_close(pool, member, Ending::evicted, member.stuck ? nullptr : heir);
}

void conclude_mending(State &pool, Member &member, const Errand &errand, Group *heir) {
  const bool reset = errand.task == Task::reset;
  if (errand.failure && !member.stuck) {
    note_lost(pool, member, errand.failure->message);
  }
  if (member.stuck || errand.failure || (reset && !errand.accepted)) {
    // With `fail_fast` only a borrower starts a connect, which may create a file.
    const bool replaced = !member.stuck && !errand.failure && !pool.settings.fail_fast;
    pool.owed += replaced && !member.group->identity->login ? 1 : 0;
    start_close(pool, member, Ending::unclean);
    return;
  }
  if (errand.task == Task::check) {
    note_server_answer(pool);
  }
  if (reset) {
    member.resource->labels.clear();
    // It may follow every borrow, so its heir must not pass older waiters or a refresh.
    take_in(pool, member, nullptr, true);
    return;
  }
  // An upkeep shows that it is alive, but not that its node is fit.
  const bool is_unchecked = (errand.task == Task::match && !errand.stale) ||
                            (errand.upkeep && pool.placement_of(member) != nullptr);
  member.suspect = member.suspect && is_unchecked;
  if (Placement *placement = pool.placement_of(member); placement != nullptr && errand.survey) {
    placement->note_checked(member, errand.findings);
  }
  if (errand.soiled && !member.doomed) {
    start_reset(pool, member, member.group->identity->clean());
    return;
  }
  if (errand.task == Task::match && !errand.accepted && heir != nullptr) {
    std::exchange(heir, nullptr)->vetting->turned_down.insert(member.slot->resource_id);
  }
  take_in(pool, member, heir);
}

void conclude_close(State &pool, Member &member, Errand &errand) {
  ++pool.totals.closed;
  ++pool.measures.closes[static_cast<size_t>(member.ending.value_or(Ending::discarded))];
  member.resource->add_counts_to(pool.totals);
  pool.sole = pool.sole && pool.open() > 0;
  errand.made = std::move(member.resource);
  pool.remove_member(member);
}

} // namespace

void take_outcome(State &pool, Member &member, Errand &errand, Group *heir) {
  if (errand.task == Task::connect && member.resource != nullptr) {
    conclude_reauthentication(pool, member, errand, heir);
  } else if (errand.task == Task::connect) {
    conclude_connect(pool, member, errand, heir);
  } else if (errand.task == Task::close) {
    conclude_close(pool, member, errand);
  } else {
    conclude_mending(pool, member, errand, heir);
  }
}

} // namespace forebay::pool
