#include "pool/housekeeping.h"

#include "pool/dispatch.h"
#include "pool/interrupts.h"
#include "pool/reports.h"
#include "pool/supply.h"
#include "pool/tasks.h"
#include "pool/text.h"

#include <algorithm>
#include <unordered_map>

namespace forebay::pool {
namespace {

// Chores visit every member, so a large pool does them in batches.
constexpr Duration kRestPerMember = std::chrono::microseconds(200);

void look_for_orphan(State &pool, Member &member, uint64_t seen) {
  if ((seen & word::kInCall) != 0) {
    return;
  }
  const Duration unused = pool.now - member.unused_since;
  const auto report = [&](const char *outcome) {
    pool.log(FOREBAY_LOG_WARNING, text("{}, has lain unused for {}; {}", describe_borrow(member),
                                       describe(unused), outcome));
  };
  if (unused >= pool.settings.abandon_timeout && (seen & (word::kExposed | word::kPins)) == 0) {
    // The swap fails if the holder has made a call since.
    if (member.slot->word.compare_exchange_strong(seen, revoked(seen) - word::kPin)) {
      report("it is taken back, and its work rolled back");
      ++pool.totals.reclaimed;
      take_back(pool, member);
    }
  } else if (unused >= pool.settings.leak_warning && !std::exchange(member.leak_reported, true)) {
    report("it may have leaked");
    ++pool.totals.leaks;
  }
}

void sample(State &pool, Member &member) {
  const uint64_t seen = member.slot->word;
  if (word::phase(seen) == word::kIdle && member.group->members == 1 &&
      pool.counted > kTimedPerTick && ((seen ^ member.seen_word) & word::kGeneration) != 0) {
    // In use, with no other to gather its load on, and one of too many to time. It may have come
    // back just after the last look.
    pool.observe(member, seen);
    member.seen_at -= kTick;
    return;
  }
  if (word::phase(seen) == word::kIdle && pool.shelf.hold(member)) {
    // Its hint now fails once, and the borrower gets the first idle member in its place. That is
    // how a quiet pool gathers its load on few connections, however many threads it has.
    pool.observe(member, member.slot->word);
    pool.unwatch(member);
    return;
  }
  pool.observe(member, seen);
  supervise_task(pool, member);
  supervise_call(pool, member, seen);
  if (word::phase(seen) == word::kLent) {
    look_for_orphan(pool, member, seen);
  }
}

void reap(State &pool) {
  std::vector<Member *> expired;
  for (auto member = pool.members.rbegin(); member != pool.members.rend(); ++member) {
    if (member->resting && pool.now - member->idle_since >= pool.settings.idle_timeout) {
      expired.push_back(&*member);
    }
  }
  const auto share =
      static_cast<int64_t>(static_cast<double>(expired.size()) * pool.settings.reap_fraction);
  int64_t to_close = std::min(std::max<int64_t>(share, 1), pool.open() - pool.settings.min_size);
  for (Member *member : expired) {
    to_close-- > 0 ? doom(pool, *member, Ending::idle) : mark_outdated(pool, *member, Ending::idle);
  }
}

void ask_for_upkeep(State &pool) {
  std::unordered_map<const void *, Member *> by_topic;
  for (Member &member : pool.members) {
    if (member.resource != nullptr && !member.doomed) {
      Member *&chosen = by_topic[member.resource->upkeep_topic];
      chosen = chosen == nullptr || member.resting ? &member : chosen;
    }
  }
  for (const auto &[topic, chosen] : by_topic) {
    chosen->upkeep_due = true;
    if (pool.shelf.hold(*chosen)) {
      start_check(pool, *chosen, chosen->group);
    }
  }
}

// Gives when the member next needs a look.
Time age(State &pool, Member &member) {
  if (pool.now >= member.expires) {
    doom(pool, member, Ending::lifetime);
  }
  if (member.doomed) {
    return kNever;
  }
  if (member.resting && pool.now - member.alive_at >= pool.settings.keepalive) {
    start_check(pool, member, nullptr);
  }
  const Time alive_at = member.resting ? member.alive_at : pool.now;
  return std::min(member.expires, after(alive_at, pool.settings.keepalive));
}

void do_chores(State &pool) {
  pool.next_chores = kNever;
  if (pool.closed || pool.sole || pool.members.empty() || pool.host.exiting()) {
    return;
  }
  if (pool.now >= pool.next_reap) {
    pool.next_reap = after(pool.now, pool.settings.reap_interval);
    reap(pool);
    if (pool.adapter->wants_upkeep() && pool.now >= pool.next_upkeep) {
      pool.next_upkeep = after(pool.now, pool.settings.upkeep_interval);
      ask_for_upkeep(pool);
    }
  }
  Time next = pool.next_reap;
  for (Member &member : pool.members) {
    next = std::min(next, age(pool, member));
  }
  const Duration rest = kRestPerMember * static_cast<int64_t>(pool.members.size());
  pool.next_chores = std::max(next, pool.now + rest);
}

} // namespace

void tick(State &pool) {
  pool.next_tick = kNever;
  // Backwards, since a member may take itself off the list.
  for (size_t index = pool.watched.size(); index-- > 0;) {
    sample(pool, *pool.watched[index]);
  }
  measure_load(pool);
  if (pool.now >= pool.next_chores) {
    do_chores(pool);
  }
  if (pool.placement != nullptr && !pool.closed && !pool.host.exiting()) {
    pool.placement->tend();
  }
  dispatch(pool);
  expire_waits(pool);
  pool.schedule(pool.watched.empty() ? pool.next_chores
                                     : std::min(pool.next_chores, pool.next_sample()));
}

} // namespace forebay::pool
