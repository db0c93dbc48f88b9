#pragma once

#include "pool/state.h"

namespace forebay::pool {

// What a worker takes with it, and what it brings back.
struct Errand {
  Task task;
  Order order;
  bool upkeep = false;
  bool stale = false;  // to be checked before it is matched
  bool severs = false; // before it closes
  std::optional<Survey> survey;

  std::unique_ptr<Resource> made;
  Findings findings;
  bool accepted = false; // by a reset or a match
  bool soiled = false;
  uint64_t secret_version = 0;
  std::optional<Error> failure;
  std::shared_ptr<Adapter> adapter; // let go of after the lock, as it may be the last
};

// On a worker, without the lock.
void perform(Member &member, Errand &errand);

// Under the lock: lends, mends or closes the member, by how its errand went.
void take_outcome(State &pool, Member &member, Errand &errand, Group *heir);

} // namespace forebay::pool
