#include "pool/reports.h"

#include "pool/sites.h"
#include "pool/text.h"

#include <algorithm>
#include <span>

namespace forebay::pool {
namespace {

constexpr size_t kHoldersNamed = 5;
// A timeout must stay cheap in a pool of thousands.
constexpr size_t kHoldersExamined = 256;

std::string describe_holders(const State &pool) {
  std::string list;
  for (const auto &[held, member] : longest_holds(pool, kHoldersExamined, kHoldersNamed)) {
    list += text("\n  {}, held for {}", describe_borrow(*member), describe(held));
  }
  return list;
}

// Empty if the server gives no reason for the wait.
std::string describe_server(const State &pool, const Identity &identity) {
  if (std::string cause = pool.placement ? pool.placement->why_none() : ""; !cause.empty()) {
    return cause;
  }
  if (identity.last_failure) {
    return text("the server is unreachable: {}", identity.last_failure->message);
  }
  if (identity.opening > 0) {
    return "the server is unreachable or slow: a connect has had no answer yet";
  }
  const bool mending = pool.mending + pool.stuck > 0;
  return mending ? "the server is unreachable or slow: a check or reset has had no answer yet" : "";
}

} // namespace

forebay_stats take_stats(State &pool) {
  int64_t in_use = 0;
  forebay_stats stats = pool.totals;
  for (const Member &member : pool.members) {
    const uint64_t seen = member.slot->word;
    const uint64_t unseen = (seen & word::kGeneration) - (member.seen_word & word::kGeneration);
    stats.borrows += static_cast<int64_t>(unseen / word::kOneGeneration);
    in_use += is_in_use(member) ? 1 : 0;
    if (member.resource != nullptr) {
      member.resource->add_counts_to(stats);
    }
  }
  stats.ready = pool.ready && !pool.closed ? 1 : 0;
  stats.suspended = pool.suspended ? 1 : 0;
  stats.min_size = std::min(pool.settings.min_size, pool.limit());
  stats.max_size = pool.limit();
  stats.size = pool.open();
  stats.idle = pool.open() - in_use;
  stats.in_use = in_use;
  stats.opening = pool.opening;
  stats.closing = pool.closing;
  stats.stuck = pool.stuck;
  stats.waiting = static_cast<int64_t>(pool.waiters.size());
  return stats;
}

std::vector<Hold> longest_holds(const State &pool, size_t examined, size_t most) {
  std::vector<Hold> holders;
  for (const Member *member :
       std::span(pool.watched).first(std::min(pool.watched.size(), examined))) {
    if (const uint64_t seen = member->slot->word; word::phase(seen) == word::kLent) {
      const bool sampled = ((seen ^ member->seen_word) & word::kGeneration) == 0;
      holders.emplace_back(sampled ? pool.now - member->held_since : Duration{}, member);
    }
  }
  std::sort(holders.rbegin(), holders.rend());
  holders.resize(std::min(holders.size(), most));
  return holders;
}

std::string describe_borrow(const Member &member) {
  const Holder holder = member.slot->holder;
  const std::string place = site_name(holder.site);
  return text("connection {}, taken by thread {}{}{}", member.slot->resource_id.load(),
              holder.thread, place.empty() ? "" : " at ", place);
}

Error explain_wait(const State &pool, const Wait &wait) {
  const Identity &identity = *wait.group->identity;
  if (identity.refused && identity.last_failure) {
    return *identity.last_failure;
  }
  const std::string holders = describe_holders(pool);
  std::string cause = describe_server(pool, identity);
  if (pool.suspended) {
    cause = "it is suspended";
  } else if (pool.has_room() && !pool.has_room(identity) && identity.opening == 0) {
    cause = text("all {} of this login are busy, which is `max_per_identity`", identity.counted);
  } else if (cause.empty() || (!holders.empty() && !pool.has_room() && pool.opening == 0)) {
    cause = text("all {} are busy (`max_size` is {}), and {} more borrowers are waiting",
                 pool.counted, pool.limit(), pool.waiters.size() - 1);
  }
  return {FOREBAY_TIMEOUT, text("pool '{}' had no connection within {}: {}{}", pool.settings.name,
                                describe(wait.deadline - wait.since), cause, holders)};
}

Error explain_not_ready(const State &pool) {
  return {FOREBAY_TIMEOUT, text("pool '{}' is not ready, with {} of its {} connections: {}",
                                pool.settings.name, pool.open(), pool.settings.prewarm,
                                describe_server(pool, *pool.groups.home().identity))};
}

Error explain_refused_prewarm(const State &pool) {
  Error error = *pool.groups.home().identity->last_failure;
  if (error.status == FOREBAY_LOGIN_REFUSED) {
    error.message += "\n  A pool with no login of its own, whose borrowers each name a user, needs "
                     "`min_size` 0.";
  }
  return error;
}

Error explain_full_queue(const State &pool) {
  return {FOREBAY_TOO_MANY_WAITERS,
          text("pool '{}' has no idle connection, and {} borrowers are waiting, which is "
               "`max_waiting`",
               pool.settings.name, pool.settings.max_waiting)};
}

Error explain_closed(const State &pool) {
  return {FOREBAY_POOL_CLOSED, text("pool '{}' is closed", pool.settings.name)};
}

} // namespace forebay::pool
