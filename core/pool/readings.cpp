#include "pool/readings.h"

#include "pool/reports.h"
#include "pool/sites.h"

namespace forebay::pool {
namespace {

std::pair<Condition, std::string> condition_of(const State &pool) {
  if (pool.drained) {
    return {Condition::drained, "it is drained, until it is resumed"};
  }
  if (std::string cause = why_unreachable(pool); !cause.empty()) {
    return {Condition::unreachable, std::move(cause)};
  }
  if (!pool.ready) {
    return {Condition::warming, explain_not_ready(pool).message};
  }
  return {pool.suspended ? Condition::suspended : Condition::ready, ""};
}

} // namespace

Readings take_readings(State &pool) {
  Readings readings{.name = pool.settings.name,
                    .at = pool.now,
                    .stats = take_stats(pool),
                    .measures = pool.measures};
  std::tie(readings.condition, readings.reason) = condition_of(pool);
  // The stand-in for a dead connection counts as a borrow for a moment, and a counter that fell
  // would be read as a restart.
  readings.stats.borrows = pool.borrows_read = std::max(pool.borrows_read, readings.stats.borrows);
  Histogram &wait = readings.measures.wait;
  wait.add({}, std::max<int64_t>(readings.stats.borrows - wait.count, 0));
  return readings;
}

std::vector<Holding> list_holdings(const State &pool, size_t most) {
  const std::vector<Hold> holds = longest_holds(pool, pool.watched.size(), most);
  std::vector<Holding> holdings;
  holdings.reserve(holds.size());
  for (const auto &[held, member] : holds) {
    const Holder holder = member->slot->holder;
    const auto &login = member->group->identity->login;
    const bool in_call = (member->slot->word & word::kInCall) != 0;
    holdings.push_back({member->slot->resource_id, holder.thread, site_name(holder.site),
                        login ? login->user : "", member->node ? member->node->name : "", held,
                        in_call ? Duration{} : std::min(held, pool.now - member->unused_since),
                        in_call});
  }
  return holdings;
}

} // namespace forebay::pool
