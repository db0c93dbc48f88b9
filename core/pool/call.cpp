#include "pool/call.h"

#include "pool/borrows.h"
#include "pool/dispatch.h"
#include "pool/fork_gate.h"
#include "pool/interrupts.h"
#include "pool/share.h"
#include "pool/supply.h"
#include "pool/text.h"

namespace forebay::pool {
namespace {

using Clock = std::chrono::steady_clock;

Error timed_out(Duration timeout) {
  return {FOREBAY_QUERY_TIMEOUT, text("the call did not end within {}", describe(timeout))};
}

// Gives how long it waited for its turn. `while_waiting` may throw.
template <typename Check>
Duration enter(Slot &slot, uint64_t handle, Duration timeout, Check while_waiting) {
  std::optional<Time> since;
  Duration waited{};
  for (;;) {
    uint64_t seen = slot.word.load(std::memory_order_acquire);
    require_borrow(seen, handle);
    if ((seen & word::kBroken) != 0) {
      throw Error(FOREBAY_CONNECTION_LOST, "the connection was lost, and its uncommitted work with "
                                           "it; return it and acquire another");
    }
    if ((seen & word::kOccupied) == 0 && !fork_is_near()) {
      if (slot.word.compare_exchange_weak(seen, word::entered(seen))) {
        // Asked again now that a forking thread can see this call.
        if (!fork_is_near()) {
          return waited;
        }
        leave(slot, word::kInCall);
      }
      continue;
    }
    since = since.value_or(Clock::now());
    pause();
    while_waiting();
    waited = Clock::now() - *since;
    if (waited >= timeout) {
      throw timed_out(timeout);
    }
  }
}

// Also brings `timeout` within the transaction's.
Duration enter_shared(Slot &slot, uint64_t handle, Duration &timeout) {
  const Share share = find_share(handle);
  if (share.deadline != kNever) {
    timeout = std::min<Duration>(timeout, share.deadline - Clock::now());
  }
  const auto require_wanted = [handle, cancels = cancels_of(handle)] {
    if (cancels_of(handle) != cancels) {
      throw Error(FOREBAY_CANCELLED, "the call was cancelled while it waited for its turn");
    }
  };
  const Duration waited = enter(slot, share.borrow, timeout, require_wanted);
  // Whoever ends or cancels the share reads this next, so one of the two sees the other.
  calling_share(slot) = handle;
  try {
    require_wanted();
  } catch (const Error &) {
    calling_share(slot) = 0;
    leave(slot, word::kInCall);
    throw;
  }
  return waited;
}

} // namespace

Call::Call(uint64_t handle, std::optional<Duration> timeout)
    : handle_(borrow_behind(handle)), slot_(slot_of(handle_)),
      share_(is_share(handle) ? handle : 0) {
  Duration limit = timeout.value_or(slot_.query_timeout.load(std::memory_order_relaxed));
  const Duration waited =
      share_ == 0 ? enter(slot_, handle_, limit, [] {}) : enter_shared(slot_, share_, limit);
  note_caller(slot_);
  if (limit != kForever) {
    arm(limit - waited);
    timeout_ = limit;
  }
}

Call::Call(Slot &slot, uint64_t handle) : handle_(handle), slot_(slot) { note_caller(slot); }

Call::~Call() {
  if (share_ != 0) {
    calling_share(slot_).store(0, std::memory_order_release);
  }
  slot_.deadline.store(0, std::memory_order_relaxed);
  leave(slot_, word::kInCall);
}

Resource &Call::resource() const {
  if (slot_.member->resource == nullptr) {
    throw Error(FOREBAY_CONNECTION_LOST, "the connection was lost, and no other came in its place");
  }
  return *slot_.member->resource;
}

const Labels &Call::labels_asked() const {
  const Member &member = *slot_.member;
  return member.asked_in == (handle_ & word::kGeneration) ? member.asked : member.group->labels;
}

const std::optional<Login> &Call::login() const { return slot_.member->group->identity->login; }

void Call::arm(Duration timeout) {
  State &pool = *slot_.member->pool;
  timeout_ = timeout;
  deadline_ = after(pool.host.now(), timeout);
  slot_.deadline.store(has_deadline() ? deadline_.time_since_epoch().count() : 0,
                       std::memory_order_release);
  if (timeout < kTick) { // otherwise the next tick sees it in time
    const Lock lock(pool);
    pool.schedule(deadline_);
  }
}

void Call::arm_for_cleanup(Duration most) {
  arm(std::min(most, slot_.member->pool->cleanup_timeout.load()));
}

bool Call::interrupted() const { return (slot_.word & word::kCancelled) != 0; }

Error Call::interruption() const {
  if (slot_.member->pool->host.now() >= deadline_) {
    return timed_out(timeout_);
  }
  try {
    borrow_behind(share_);
  } catch (const Error &error) { // its transaction's timeout may come before its own
    if (error.status == FOREBAY_ROLLED_BACK) {
      return {FOREBAY_QUERY_TIMEOUT, error.message};
    }
  }
  return {FOREBAY_CANCELLED, "the call was cancelled"};
}

bool Call::run_aside(std::function<void()> work) {
  Member &member = *slot_.member;
  State &pool = *member.pool;
  const auto aside = std::make_shared<Aside>();
  Lock lock(pool);
  if (interrupted() && (slot_.word & word::kBroken) != 0) {
    return false; // already severed, so nothing would end the wait
  }
  member.aside = aside;
  slot_.word += word::kPin;
  pool.host.post([owner = member.pool, &slot = slot_, aside, work = std::move(work)]() mutable {
    std::exception_ptr failure;
    try {
      std::exchange(work, nullptr)();
    } catch (const std::exception &) {
      failure = std::current_exception();
    }
    leave(slot, word::kPin);
    const Lock done(*owner);
    aside->done = true;
    aside->failure = std::move(failure);
    aside->changed.notify_all();
  });
  while (!aside->done && !aside->abandoned) {
    lock.sleep(aside->changed, kNever);
  }
  member.aside.reset();
  if (aside->failure) {
    std::rethrow_exception(std::exchange(aside->failure, nullptr));
  }
  return aside->done;
}

void Call::report_lost() {
  if ((slot_.word.fetch_or(word::kBroken) & word::kBroken) == 0) {
    State &pool = *slot_.member->pool;
    const Lock lock(pool);
    note_lost(pool, *slot_.member, "a borrower found it dead");
  }
}

void Call::report_doubt() {
  State &pool = *slot_.member->pool;
  const Lock lock(pool);
  if (Placement *placement = pool.placement_of(*slot_.member)) {
    placement->note_doubt(*slot_.member);
  }
}

void Call::ask_for_upkeep() {
  const Lock lock(*slot_.member->pool);
  slot_.member->upkeep_due = true;
  slot_.word |= word::kSlow;
}

Duration Call::validate_after() const {
  return slot_.member->pool->validate_after.load(std::memory_order_relaxed);
}

void Call::expose() { slot_.word |= word::kExposed; }

} // namespace forebay::pool
