#include "pool/reach.h"

#include "pool/supply.h"
#include "pool/tasks.h"
#include "pool/text.h"

namespace forebay::pool {
namespace {

constexpr Duration kFreshAnswer = std::chrono::milliseconds(500);
constexpr Duration kLongestSilence = std::chrono::seconds(2);

// A pool whose borrowers each name a user may have no login of its own, so a refused one is
// tried again only when the server is in doubt.
void probe_by_connect(State &pool, bool doubted) {
  Group &home = pool.groups.home();
  const Identity &own = *home.identity;
  if (pool.opening == 0 && (doubted || own.proven || !own.refused) && pool.has_room(own) &&
      may_connect(pool, own)) {
    start_connect(pool, home);
  }
}

} // namespace

void note_server_answer(State &pool) {
  pool.reach = {.answered_at = pool.now, .probed_at = pool.reach.probed_at};
}

bool probe_server(State &pool) {
  Reach &reach = pool.reach;
  if (pool.closed || pool.sole || pool.drained || !pool.ready || pool.host.exiting()) {
    return false;
  }
  if (pool.placement != nullptr) { // it checks the connections that there are
    if (pool.open() == 0) {
      probe_by_connect(pool, !pool.placement->why_none().empty());
    }
    return pool.open() == 0 && pool.opening > 0 && pool.placement->why_none().empty();
  }
  const bool doubted = reach.lost_one || reach.asked_at != kNever || !reach.failure.empty();
  if (!doubted && pool.now - reach.answered_at < kFreshAnswer) {
    return false;
  }
  const bool due = pool.now - reach.probed_at >= kFreshAnswer;
  const bool goes_on = reach.lost_one && reach.failure.empty();
  if (due || goes_on) {
    reach.probed_at = pool.now;
    Member *idle = due || pool.mending == 0 ? pool.shelf.least_recently_used() : nullptr;
    if (idle != nullptr) {
      reach.asked_at = std::min(reach.asked_at, pool.now);
      start_check(pool, *idle, idle->group);
    }
    if (doubted || idle == nullptr) {
      probe_by_connect(pool, doubted);
    }
  }
  const bool awaited = reach.asked_at != kNever || pool.opening > 0;
  return awaited && reach.failure.empty() && why_unreachable(pool).empty();
}

std::string why_unreachable(const State &pool) {
  if (pool.placement != nullptr) {
    if (std::string cause = pool.placement->why_none(); !cause.empty()) {
      return cause;
    }
  }
  const Identity &own = *pool.groups.home().identity;
  if (own.refused && own.last_failure && pool.open() == 0 &&
      (own.proven || pool.settings.min_size > 0)) {
    return own.last_failure->message;
  }
  const Reach &reach = pool.reach;
  if (pool.placement != nullptr) {
    return "";
  }
  // A server at its connection limit fails connects too, but those that it has go on working.
  if (!reach.failure.empty() && (reach.lost_one || pool.open() == 0)) {
    return text("the server is unreachable: {}", reach.failure);
  }
  if (reach.asked_at != kNever && pool.now - reach.asked_at >= kLongestSilence) {
    return text("the server has not answered for {}", describe(pool.now - reach.asked_at));
  }
  return "";
}

} // namespace forebay::pool
