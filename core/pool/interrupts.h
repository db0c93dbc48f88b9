#pragma once

// Stopping a borrower's call, and ending a borrow against its holder's will.

#include "pool/state.h"

namespace forebay::pool {

// A call that runs on a worker while its caller waits.
struct Aside {
  std::condition_variable changed;
  bool done = false;
  bool abandoned = false;
  std::exception_ptr failure;
};

// How long a cancel has to work before the resource is severed. After a deadline it is short, since
// the deadline must hold on a frozen server too.
inline constexpr Duration kGraceAfterDeadline = std::chrono::milliseconds(45);
inline constexpr Duration kGraceAfterCancel = std::chrono::milliseconds(400);

// The word that cancels the running call; the pin in it belongs to `start_cancel`.
constexpr uint64_t cancelled(uint64_t word) { return (word + word::kPin) | word::kCancelled; }
void start_cancel(State &pool, Member &member, Duration grace);

// The word that kills the handle of an occupied slot; the pin in it belongs to `start_drain`.
constexpr uint64_t revoked(uint64_t word) {
  return word::with_phase(word + word::kPin, word::kReturning) | word::kBroken;
}
void start_drain(State &pool, Member &member);

// Acts on the deadline of a member's call, and on a cancel that has not worked.
void supervise_call(State &pool, Member &member, uint64_t seen);

// Takes `occupant`, a pin or kInCall, out of the slot. The last one out of a returned slot hands it
// to the pool. Called without the lock.
void leave(Slot &slot, uint64_t occupant);

} // namespace forebay::pool
