#pragma once

#include "pool/adapter.h"
#include "pool/chain.h"
#include "pool/ending.h"
#include "pool/slot.h"

#include <list>
#include <memory>

namespace forebay::pool {

struct Aside;
struct Group;
struct Node;
struct State;
struct Wait;

enum class Task : uint8_t {
  none,
  connect, // or, if it has a resource, reauthenticate
  check,
  match,
  reset,
  close,
  drain,  // its borrow was ended under a running call, which has yet to come back
  vacant, // its borrower is waiting for a resource to replace a dead one
};

// One place in a pool, from the start of its connect to the end of its close. All of it is guarded
// by the pool's lock, but whoever has the slot pinned or tended may read the first five fields.
struct Member {
  Slot *slot = nullptr;
  std::shared_ptr<State> pool; // so a borrow keeps its pool alive
  std::shared_ptr<Adapter> adapter;
  std::unique_ptr<Resource> resource;
  Group *group = nullptr;

  std::list<Member>::iterator position;

  // These are counted in State, so they change only through `recount`.
  std::shared_ptr<Node> node; // null in a pool with no nodes
  Task task = Task::none;
  Group *heir = nullptr; // whose waiter the task will serve
  bool stuck = false;    // past the task's deadline, and no longer counted toward any limit
  bool outdated = false; // serves until its turn comes to be replaced

  Time task_began{};
  Time task_deadline = kNever;
  Time heir_until = kNever;    // when the heir stops counting on it
  bool supersedes = false;     // once connected, an outdated member goes
  bool background = false;     // its task is one of the few that nobody waits for
  bool sever_at_close = false; // by the worker, since its server may be silent

  // While any of these three or `outdated` is set, so is kSlow.
  bool doomed = false;
  bool suspect = false;
  bool upkeep_due = false;

  std::optional<Ending> ending; // once it is known that it will close

  bool listed = false; // on the shelf
  Link<Member> in_group;
  Link<Member> in_order_of_use;
  Link<Member> in_node;

  bool to_rest = false; // at its next return, so that its borrower chooses afresh

  // Idle with kSlow, so only the pool can change it and these times hold. Set by `set_resting`.
  bool resting = false;
  Time idle_since{};
  Time alive_at{};
  Time opened_at{};
  Time expires = kNever;

  // What the housekeeper last saw.
  int32_t watch_index = -1;
  uint64_t seen_word = 0;
  Time seen_at{};
  Time held_since{};
  Time unused_since{};
  bool leak_reported = false;

  // Of the latest borrow that came through the pool, whose `held_since` is exact.
  uint64_t lent_in = 0;
  bool timed = false;
  bool began_alone = false;

  // The labels that the borrow of this generation asked for, where they are not its group's.
  uint64_t asked_in = 0;
  Labels asked;

  bool cancelling = false;
  uint64_t cancelled_call = 0; // which call the next two are about
  Time cancelled_at{};
  Time sever_at = kNever;
  std::shared_ptr<Aside> aside;
  std::shared_ptr<Wait> replacement;
};

// With a borrower, as of now.
inline bool is_in_use(const Member &member) {
  const word::Phase phase = word::phase(member.slot->word);
  return member.task == Task::none && (phase == word::kLent || phase == word::kReturning);
}

void set_resting(Member &member, bool resting);

inline void note_ending(Member &member, Ending ending) {
  member.ending = member.ending.value_or(ending);
}

} // namespace forebay::pool
