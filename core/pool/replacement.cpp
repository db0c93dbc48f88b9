// Puts a live resource in place of a borrow's dead one, under the same handle.

#include "pool/call.h"
#include "pool/dispatch.h"
#include "pool/supply.h"
#include "pool/tasks.h"

namespace forebay::pool {
namespace {

// Moves the dead resource to a member of its own, to be closed, and leaves this one vacant.
void vacate(State &pool, Member &member, Ending ending) {
  Member *corpse = pool.add_member(*member.group, Task::close);
  if (corpse == nullptr) {
    throw Error(FOREBAY_CONNECTION_LOST, "the connection was lost");
  }
  corpse->resource = std::move(member.resource);
  corpse->adapter = std::move(member.adapter);
  pool.recount(*corpse, [&] { corpse->node = member.node; });
  pool.shelf.unlist(member);
  pool.recount(member, [&] {
    member.task = Task::vacant;
    member.outdated = false;
    member.node = nullptr;
  });
  start_close(pool, *corpse, ending);
}

// The donor was lent to the vacant member's borrower, who keeps the older handle.
void transplant(State &pool, Member &donor, Member &member) {
  Slot &slot = *member.slot;
  const bool is_new = donor.slot->first_borrow == (donor.slot->word & word::kGeneration);
  slot.resource_id = donor.slot->resource_id.load();
  slot.first_borrow = (slot.word & word::kGeneration) - (is_new ? 0 : word::kOneGeneration);
  member.resource = std::move(donor.resource);
  member.adapter = std::move(donor.adapter);
  member.opened_at = donor.opened_at;
  member.expires = donor.expires;
  member.doomed = donor.doomed;
  member.ending = donor.ending;
  member.suspect = donor.suspect;
  pool.move_member(member, *donor.group);
  pool.recount(member, [&] {
    member.task = Task::none;
    member.outdated = donor.outdated;
    member.node = donor.node;
  });
  pool.remove_member(donor);
  --pool.totals.borrows;
}

} // namespace

void Call::replace_resource() {
  const bool is_soiled = resource().is_soiled();
  if (is_soiled) {
    slot_.word |= word::kBroken;
  } else {
    report_lost();
  }
  Member &member = *slot_.member;
  State &pool = *member.pool;
  Lock lock(pool);
  // A cancel may be using the resource; a revoked borrow always has one.
  if (interrupted()) {
    throw interruption();
  }
  if (pool.closed || pool.sole || word::phase(slot_.word) != word::kLent) {
    throw Error(FOREBAY_CONNECTION_LOST, "the connection was lost");
  }
  member.asked = labels_asked();
  member.asked_in = handle_ & word::kGeneration;
  vacate(pool, member, is_soiled ? Ending::unclean : Ending::lost);
  const auto wait = member.replacement = std::make_shared<Wait>();
  enqueue(pool, *member.group, wait, pool.settings.timeout);
  await(pool, lock, *wait, kNever);
  member.replacement.reset();
  if (!wait->error && !is_borrow(slot_of(wait->handle).word, wait->handle)) {
    wait->error = Error(FOREBAY_STALE_HANDLE, "`abandon_timeout` took it back first");
  }
  if (wait->error) {
    throw interrupted()
        ? interruption()
        : Error(FOREBAY_CONNECTION_LOST,
                "the connection was lost, and no other came in its place: " + wait->error->message);
  }
  transplant(pool, *slot_of(wait->handle).member, member);
  // A borrow that was revoked meanwhile stays broken.
  uint64_t seen = slot_.word;
  while (word::phase(seen) == word::kLent &&
         !slot_.word.compare_exchange_weak(seen, (seen & ~word::kBroken) | word::kSlow)) {
  }
  if (interrupted()) {
    throw interruption();
  }
}

} // namespace forebay::pool
