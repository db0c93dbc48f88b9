#include "pool/interrupts.h"

#include "pool/dispatch.h"

#include <algorithm>

namespace forebay::pool {
namespace {

// A cancel does nothing if it comes before the driver has sent the statement, so it is repeated.
constexpr Duration kCancelAgainAfter = std::chrono::milliseconds(30);
// A late housekeeper must not make the caller later still, but the cancel gets this chance.
constexpr Duration kLeastGrace = std::chrono::milliseconds(20);

constexpr uint64_t call_of(uint64_t word) { return word & (word::kGeneration | word::kCalls); }

// Spends one pin.
void send_cancel(State &pool, Member &member) {
  member.cancelling = true;
  member.cancelled_at = pool.now;
  pool.schedule(pool.now + kCancelAgainAfter);
  pool.host.post([owner = member.pool, &member, resource = member.resource.get()] {
    try {
      if (resource != nullptr) {
        resource->cancel();
      }
    } catch (const std::exception &) { // severing comes next, whatever the reason
    }
    {
      const Lock lock(*owner);
      member.cancelling = false;
    }
    leave(*member.slot, word::kPin);
  });
}

// A returned member whose slot is still occupied: unless it soon empties, it counts as stuck.
void count_as_draining(State &pool, Member &member) {
  if (pool.sole || member.task != Task::none) {
    return;
  }
  member.doomed = true;
  note_ending(member, Ending::discarded);
  member.task_deadline = pool.now + kGraceAfterDeadline;
  pool.schedule(member.task_deadline);
  pool.shelf.unlist(member);
  pool.recount(member, [&] {
    member.task = Task::drain;
    member.outdated = false;
  });
}

// Only while the slot's word is still `seen`, or the call has ended and all is well.
void sever(State &pool, Member &member, uint64_t seen) {
  if (!member.slot->word.compare_exchange_strong(seen, seen | word::kBroken)) {
    return;
  }
  member.sever_at = kNever;
  if (member.resource != nullptr) {
    member.resource->sever();
  }
  if (member.aside != nullptr) {
    member.aside->abandoned = true;
    member.aside->changed.notify_all();
  }
  if (word::phase(seen) == word::kReturning) {
    count_as_draining(pool, member); // a cancel or work aside may outlast the rollback for ever
  }
}

} // namespace

void start_cancel(State &pool, Member &member, Duration grace) {
  if (const int64_t ticks = member.slot->deadline; ticks != 0) {
    const Time latest = after(Time(Duration(ticks)), kGraceAfterDeadline);
    grace = std::clamp(latest - pool.now, kLeastGrace, grace);
  }
  member.cancelled_call = call_of(member.slot->word);
  // What cannot be replaced is only asked, again and again.
  member.sever_at = pool.sole ? kNever : pool.now + grace;
  pool.schedule(member.sever_at);
  if (member.replacement != nullptr && !member.replacement->done()) {
    fail_wait(pool, *member.replacement, {FOREBAY_CANCELLED, "the call was cancelled"});
  }
  send_cancel(pool, member);
}

void start_drain(State &pool, Member &member) {
  count_as_draining(pool, member);
  uint64_t seen = member.slot->word;
  while ((seen & (word::kInCall | word::kCancelled)) == word::kInCall) {
    if (member.slot->word.compare_exchange_weak(seen, cancelled(seen))) {
      start_cancel(pool, member, kGraceAfterDeadline);
      break;
    }
  }
  dispatch(pool);
}

void supervise_call(State &pool, Member &member, uint64_t seen) {
  Slot &slot = *member.slot;
  if ((seen & word::kCancelled) == 0) {
    const int64_t ticks = slot.deadline;
    if ((seen & word::kInCall) == 0 || ticks == 0) {
      return;
    }
    if (const Time deadline{Duration(ticks)}; pool.now < deadline) {
      pool.schedule(deadline);
    } else if (slot.word.compare_exchange_strong(seen, cancelled(seen))) {
      start_cancel(pool, member, kGraceAfterDeadline);
    } else {
      pool.schedule(pool.now);
    }
  } else if (member.cancelled_call != call_of(seen)) {
    return; // whoever cancelled it is waiting for the lock
  } else if ((seen & word::kInCall) == 0) {
    if (member.cancelling && pool.now - member.cancelled_at >= pool.settings.validation_timeout) {
      sever(pool, member, seen); // or it might yet hit a later statement
    }
  } else if (pool.now >= member.sever_at) {
    sever(pool, member, seen);
    pool.schedule(member.sever_at);
  } else if (!member.cancelling && (seen & word::kPins) <= word::kPin &&
             pool.now - member.cancelled_at >= kCancelAgainAfter &&
             slot.word.compare_exchange_strong(seen, cancelled(seen))) {
    send_cancel(pool, member);
    pool.schedule(member.sever_at);
  } else {
    pool.schedule(member.sever_at);
  }
}

void leave(Slot &slot, uint64_t occupant) {
  uint64_t left = slot.word.fetch_sub(occupant) - occupant;
  if (word::phase(left) != word::kReturning || (left & word::kOccupied) != 0) {
    return;
  }
  // Nobody can enter or pin a returned slot that is empty, so it is ours; only kSlow can still
  // come.
  if ((left & (word::kSlow | word::kUsed | word::kBroken)) == 0 &&
      slot.word.compare_exchange_strong(left, word::idle(left))) {
    return;
  }
  const std::shared_ptr<State> pool = slot.member->pool;
  const Lock lock(*pool);
  take_back(*pool, *slot.member);
}

} // namespace forebay::pool
