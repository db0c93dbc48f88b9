#include "pool/pool.h"

#include "pool/call.h"
#include "pool/dispatch.h"
#include "pool/housekeeping.h"
#include "pool/reports.h"
#include "pool/supply.h"
#include "pool/tasks.h"
#include "pool/text.h"

namespace forebay::pool {
namespace {

// A connect that nobody wants any more is waited for this long, so that it opens no file or session
// after `close` has returned. One that takes longer is waiting on a server that may never answer.
constexpr Duration kPatienceWithConnects = std::chrono::milliseconds(250);

void require_open(const State &pool) {
  if (pool.closed) {
    throw explain_closed(pool);
  }
}

Group &group_for(State &pool, const Request &request) {
  require_open(pool);
  if (pool.sole && request.login) {
    throw Error(FOREBAY_NOT_SUPPORTED, "an in-memory database has no logins, so a request cannot "
                                       "name a user or principal");
  }
  return pool.vetting ? pool.groups.add_vetted(request.login, request.labels, pool.now)
                      : pool.groups.find(request.login, request.labels, pool.now);
}

Holder holder_of(const Request &request) { return {thread_id(), request.site}; }

uint64_t remember(const State &pool, uint64_t handle) {
  if (handle != 0) {
    thread_id(); // which a fast borrow takes for granted
    hint_for(pool.key) = static_cast<uint32_t>(handle % kSlotCount);
  }
  return handle;
}

std::shared_ptr<Wait> join_queue(State &pool, Group &group, const Request &request,
                                 std::function<void()> &on_done) {
  auto wait = std::make_shared<Wait>();
  wait->holder = holder_of(request);
  wait->on_done.swap(on_done);
  wait->info = request.info;
  enqueue(pool, group, wait, request.timeout.value_or(pool.settings.timeout));
  return wait;
}

// The outcome of a wait that is done; it can be collected once.
uint64_t collect(const State &pool, Wait &wait) {
  if (wait.handle == 0) {
    throw wait.error.value_or(Error(FOREBAY_STALE_HANDLE, "this wait has ended"));
  }
  return remember(pool, std::exchange(wait.handle, 0));
}

void apply(State &pool, Settings settings) {
  pool.settings = std::move(settings);
  pool.cleanup_timeout = pool.settings.validation_timeout;
  pool.validate_after = pool.settings.validate_after;
}

void try_connecting_again(State &pool) {
  pool.groups.each_identity([&](Identity &identity) { end_back_off(pool, identity); });
  dispatch(pool);
}

void place_by(State &pool, std::shared_ptr<Placement> placement) {
  const auto earlier = std::exchange(pool.placement, std::move(placement));
  if (earlier != nullptr) {
    earlier->detach();
  }
  if (pool.placement != nullptr) {
    pool.placement->attach(pool, earlier.get());
  }
}

void doom_all(State &pool, Ending ending) {
  for (Member &member : pool.members) {
    doom(pool, member, ending);
  }
}

} // namespace

Pool::Pool(Host &host, uint64_t key, Settings settings, std::shared_ptr<Adapter> adapter,
           std::shared_ptr<Placement> placement)
    : state_(std::make_shared<State>(host, key)) {
  const Lock lock(*state_);
  apply(*state_, std::move(settings));
  state_->vetting = adapter->matches();
  state_->adapter = std::move(adapter);
  place_by(*state_, std::move(placement));
  dispatch(*state_);
}

uint64_t Pool::acquire(const Request &request) const {
  notice_new_secret();
  State &pool = *state_;
  Lock lock(pool);
  Group &group = group_for(pool, request);
  if (const uint64_t handle = lend_at_once(pool, group, holder_of(request))) {
    return remember(pool, handle);
  }
  std::function<void()> no_callback;
  const auto wait = join_queue(pool, group, request, no_callback);
  await(pool, lock, *wait, kNever);
  return collect(pool, *wait);
}

uint64_t Pool::try_acquire(const Request &request) const {
  State &pool = *state_;
  const Lock lock(pool);
  return remember(pool, lend_at_once(pool, group_for(pool, request), holder_of(request),
                                     request.needs_every_label));
}

std::shared_ptr<Wait> Pool::start_wait(const Request &request,
                                       std::function<void()> on_done) const {
  notice_new_secret();
  const Lock lock(*state_);
  return join_queue(*state_, group_for(*state_, request), request, on_done);
}

uint64_t Pool::finish_wait(Wait &wait, Duration patience) const {
  State &pool = *state_;
  Lock lock(pool);
  await(pool, lock, wait, after(pool.now, patience));
  return wait.done() ? collect(pool, wait) : 0;
}

void Pool::cancel_wait(Wait &wait) const {
  const Error cancelled(FOREBAY_CANCELLED, "the wait was cancelled");
  uint64_t given = 0;
  {
    const Lock lock(*state_);
    if (!wait.done()) {
      fail_wait(*state_, wait, cancelled);
      dispatch(*state_);
    } else if (given = std::exchange(wait.handle, 0); given != 0) {
      wait.error = cancelled;
    }
  }
  // One that lay uncollected may have been taken back already.
  if (is_borrow(slot_of(given).word, given)) {
    give_back(given, false);
  }
}

void Pool::wait_ready(Duration timeout) const {
  notice_new_secret();
  State &pool = *state_;
  Lock lock(pool);
  const Time deadline = after(pool.now, timeout);
  dispatch(pool);
  for (require_open(pool); !pool.ready; require_open(pool)) {
    const Identity &own = *pool.groups.home().identity;
    if (own.refused && own.opening == 0 && own.last_failure) {
      throw explain_refused_prewarm(pool);
    }
    if (pool.now >= deadline) {
      throw explain_not_ready(pool);
    }
    lock.sleep(pool.changed, deadline);
  }
}

forebay_stats Pool::stats() const {
  const Lock lock(*state_);
  if (!state_->ready) {
    dispatch(*state_); // asking whether a forked child's pool is ready is its first use
  }
  return take_stats(*state_);
}

Readings Pool::readings() const {
  const Lock lock(*state_);
  if (!state_->ready) {
    dispatch(*state_); // as in `stats`
  }
  return take_readings(*state_);
}

bool Pool::probe() const {
  const Lock lock(*state_);
  return probe_server(*state_);
}

Settings Pool::settings() const {
  const Lock lock(*state_);
  return state_->settings;
}

std::string Pool::name() const {
  const Lock lock(*state_);
  return state_->settings.name;
}

Duration Pool::timeout() const {
  const Lock lock(*state_);
  return state_->settings.timeout;
}

bool Pool::is_sole() const {
  const Lock lock(*state_);
  return state_->sole;
}

void Pool::configure(Settings settings, std::shared_ptr<Adapter> adapter, Existing existing,
                     const Replacing &replace) const {
  State &pool = *state_;
  const Lock lock(pool);
  require_open(pool);
  if (pool.sole && existing == Existing::go) {
    throw Error(FOREBAY_NOT_SUPPORTED,
                "these options need a new connection, and this pool's only one holds an in-memory "
                "database that would be lost");
  }
  const Duration old_lifetime = pool.settings.max_lifetime;
  apply(pool, std::move(settings));
  restart_measuring(pool);
  for (Member &member : pool.members) {
    member.slot->query_timeout = pool.settings.query_timeout;
    if (member.resource != nullptr && old_lifetime != pool.settings.max_lifetime) {
      draw_lifetime(pool, member);
    }
  }
  pool.next_reap = std::min(pool.next_reap, after(pool.now, pool.settings.reap_interval));
  pool.next_chores = pool.now;
  pool.schedule(pool.now);
  if (adapter != nullptr) {
    pool.adapter.swap(adapter); // the old one goes after the lock
  }
  std::shared_ptr<Placement> placement = replace ? replace(pool.placement) : pool.placement;
  const bool is_replaced = placement != pool.placement;
  if (is_replaced) {
    place_by(pool, std::move(placement));
  }
  if (existing == Existing::go || is_replaced) {
    doom_all(pool, Ending::reconfigured);
  }
  shed_surplus(pool);
  adapter != nullptr || is_replaced ? try_connecting_again(pool) : dispatch(pool);
}

void Pool::with_state(const std::function<void(State &)> &work) const {
  const Lock lock(*state_);
  require_open(*state_);
  work(*state_);
  dispatch(*state_);
}

void Pool::look(const std::function<void(const State &)> &read) const {
  const Lock lock(*state_);
  read(*state_);
}

void Pool::listen_to_nodes(NodeListener listener) const {
  // The old one goes after the lock.
  auto other = listener ? std::make_shared<const NodeListener>(std::move(listener)) : nullptr;
  with_state([&](State &pool) { pool.node_listener.swap(other); });
}

void Pool::refresh() const {
  const Lock lock(*state_);
  require_open(*state_);
  for (Member &member : state_->members) {
    mark_outdated(*state_, member, Ending::refresh);
  }
  try_connecting_again(*state_);
}

void Pool::purge() const {
  const Lock lock(*state_);
  require_open(*state_);
  doom_all(*state_, Ending::purge);
  try_connecting_again(*state_);
}

void Pool::set_suspended(bool suspended) const {
  const Lock lock(*state_);
  require_open(*state_);
  state_->suspended = suspended;
  state_->drained = state_->drained && suspended;
  for (Member &member : state_->members) {
    state_->shelf.hold(member);
  }
  dispatch(*state_);
}

void Pool::drain() const {
  with_state([](State &pool) {
    pool.suspended = pool.drained = true;
    doom_all(pool, Ending::purge);
    for (Member &member : pool.members) {
      pool.shelf.hold(member); // an irreplaceable one stays
    }
  });
}

void Pool::close(Duration timeout) const {
  State &pool = *state_;
  Lock lock(pool);
  const Time deadline = after(pool.now, timeout);
  if (!std::exchange(pool.closed, true)) {
    pool.closed_at = pool.now;
  }
  while (Wait *wait = pool.waiters.oldest()) {
    fail_wait(pool, *wait, explain_closed(pool));
  }
  doom_all(pool, Ending::pool_closed);
  let_go_if_finished(pool);
  pool.changed.notify_all();
  const Time forget_connects = pool.closed_at + kPatienceWithConnects;
  while (const int64_t left = pool.counted - (pool.now < forget_connects ? 0 : pool.opening)) {
    if (pool.now >= deadline) {
      throw Error(FOREBAY_TIMEOUT,
                  text("pool '{}' is closed, but {} connections were still in use, opening or "
                       "closing after {}; each closes when it comes back",
                       pool.settings.name, left, describe(timeout)));
    }
    lock.sleep(pool.changed,
               pool.now < forget_connects ? std::min(deadline, forget_connects) : deadline);
  }
}

Time Pool::next_tick() const { return state_->next_tick; }

void Pool::tick() const {
  const Lock lock(*state_);
  pool::tick(*state_);
}

bool Pool::finished() const { return state_->finished; }

void Pool::lock_for_fork() const { state_->mutex.lock(); }

void Pool::unlock_in_parent() const { state_->mutex.unlock(); }

void Pool::restart_in_child() const {
  State &pool = *state_;
  for (Member &member : pool.members) {
    if (member.resource != nullptr) {
      member.resource->forsake();
    }
    free_slot(*member.slot);
  }
  // No destructor may run: they would close the parent's connections, and wait for its threads.
  new (static_cast<Contents *>(&pool)) Contents;
  pool.next_tick = kNever;
  pool.refusing = false;
  if (pool.placement != nullptr) {
    pool.placement->restart_in_child();
  }
  pool.mutex.unlock();
}

void Pool::notice_new_secret() const {
  State &pool = *state_;
  if (!pool.refusing.load(std::memory_order_relaxed)) {
    return;
  }
  std::shared_ptr<Adapter> adapter;
  {
    const Lock lock(pool);
    require_open(pool);
    adapter = pool.adapter;
  }
  const uint64_t version = adapter->secret_version();
  const Lock lock(pool);
  if (std::exchange(pool.refused_secret, version) != version) {
    end_back_off(pool, *pool.groups.home().identity);
  }
}

} // namespace forebay::pool
