// What is done to a borrow from outside its calls: return it, cancel it, or ask about it.

#include "pool/borrows.h"

#include "pool/call.h"
#include "pool/dispatch.h"
#include "pool/fork_gate.h"
#include "pool/interrupts.h"
#include "pool/share.h"

namespace forebay::pool {
namespace {

void settle(Call &call, Slot &slot) {
  Settled outcome = Settled::broken;
  try {
    outcome = call.resource().settle(call);
  } catch (const std::exception &) { // the pool closes it, and the returner need not know
  }
  if (outcome == Settled::broken) {
    slot.word |= word::kBroken;
  } else if (outcome == Settled::clean && !call.interrupted()) {
    if (call.resource().labels != slot.member->group->labels) {
      slot.word |= word::kSlow;
    }
    slot.word &= ~word::kUsed;
  }
}

constexpr uint64_t returning(uint64_t seen) { return word::with_phase(seen, word::kReturning); }

// For a borrow that is unused or lost. False if the word is no longer as it was `seen`.
bool return_unsettled(Slot &slot, uint64_t seen, bool discard) {
  if (!slot.word.compare_exchange_strong(seen, (returning(seen) + word::kPin) |
                                                   (discard ? word::kBroken : 0))) {
    return false;
  }
  leave(slot, word::kPin);
  return true;
}

void drain(Slot &slot) {
  {
    State &pool = *slot.member->pool;
    const Lock lock(pool);
    start_drain(pool, *slot.member);
  }
  leave(slot, word::kPin);
}

} // namespace

void check_borrow(uint64_t handle) {
  const uint64_t borrow = borrow_behind(handle);
  require_borrow(slot_of(borrow).word, borrow);
}

void give_back(uint64_t handle, bool discard) {
  Slot &slot = slot_of(handle);
  std::optional<Time> patience;
  for (;;) {
    uint64_t seen = slot.word;
    require_borrow(seen, handle);
    const bool lost = (seen & word::kBroken) != 0;
    if ((seen & word::kOccupied) != 0) {
      // A cancel that has worked ends a moment after its call, and the connection is worth keeping.
      patience = patience.value_or(std::chrono::steady_clock::now() + kBrief);
      if ((seen & word::kInCall) == 0 && !lost && std::chrono::steady_clock::now() < *patience) {
        pause();
      } else if (slot.word.compare_exchange_weak(seen, revoked(seen))) {
        drain(slot);
        return;
      }
    } else if (lost || (seen & word::kUsed) == 0) {
      if (return_unsettled(slot, seen, discard)) {
        return;
      }
    } else if (fork_is_near()) {
      pause();
    } else if (slot.word.compare_exchange_weak(seen, word::entered(returning(seen)))) {
      Call call(slot, handle);
      wait_out_fork();    // the forking thread may have looked before the swap
      settle(call, slot); // also before a discard, so that its locks are gone on return
      if (discard) {
        slot.word |= word::kBroken;
      }
      return;
    }
  }
}

bool give_back_at_once(uint64_t handle) {
  Slot &slot = slot_of(handle);
  uint64_t seen = slot.word;
  require_borrow(seen, handle);
  if ((seen & (word::kOccupied | word::kBroken)) != 0) {
    return false;
  }
  if ((seen & word::kUsed) == 0) {
    return return_unsettled(slot, seen, false);
  }
  uint64_t entered = word::entered(seen);
  if (!slot.word.compare_exchange_strong(seen, entered)) {
    return false;
  }
  Call call(slot, handle);
  // The swap fails if the borrow was cancelled, condemned or taken back meanwhile.
  if (fork_is_near() || !call.resource().settles_at_once() ||
      !slot.word.compare_exchange_strong(entered, returning(entered))) {
    return false;
  }
  settle(call, slot);
  return true;
}

void condemn(uint64_t handle) {
  Slot &slot = slot_of(handle);
  uint64_t seen = slot.word;
  while (is_borrow(seen, handle) && !slot.word.compare_exchange_weak(seen, seen | word::kBroken)) {
  }
}

void cancel_call(uint64_t handle) {
  note_cancel(handle);
  cancel_call_of(borrow_behind(handle), is_share(handle) ? handle : 0);
}

void cancel_call_of(uint64_t handle, uint64_t share) {
  Slot &slot = slot_of(handle);
  uint64_t seen = slot.word;
  do {
    require_borrow(seen, handle);
    if ((seen & (word::kInCall | word::kCancelled)) != word::kInCall ||
        (share != 0 && calling_share(slot) != share)) {
      return;
    }
  } while (!slot.word.compare_exchange_weak(seen, cancelled(seen)));
  // Once the cancel is posted, its pin no longer keeps the pool alive for us.
  const std::shared_ptr<State> pool = slot.member->pool;
  const Lock lock(*pool);
  start_cancel(*pool, *slot.member, kGraceAfterCancel);
}

std::string node_of(uint64_t handle) {
  handle = borrow_behind(handle);
  Slot &slot = slot_of(handle);
  // Pinned, not entered: it must work during a call, and on a lost connection. Pins are few, and
  // some are left for cancels.
  for (uint64_t seen = slot.word;; seen = slot.word) {
    require_borrow(seen, handle);
    if ((seen & word::kPins) > 2 * word::kPin) {
      pause();
    } else if (slot.word.compare_exchange_weak(seen, seen + word::kPin)) {
      break;
    }
  }
  std::string name;
  {
    const Lock lock(*slot.member->pool);
    name = slot.member->node != nullptr ? slot.member->node->name : "";
  }
  leave(slot, word::kPin);
  return name;
}

Physical physical_of(uint64_t handle) {
  handle = borrow_behind(handle);
  const Slot &slot = slot_of(handle);
  const Physical physical{slot.resource_id, slot.first_borrow == (handle & word::kGeneration)};
  check_borrow(handle); // after the reads, so that they were of this borrow
  return physical;
}

} // namespace forebay::pool
