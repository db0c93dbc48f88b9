#include "pool/shelf.h"

namespace forebay::pool {

void Shelf::list(Member &member) {
  if (!std::exchange(member.listed, true)) {
    member.group->listed.insert(&member);
    if (member.last_lent == 0) {
      note_borrow(member);
    }
    rank(member);
  }
}

void Shelf::unlist(Member &member) {
  if (std::exchange(member.listed, false)) {
    member.group->listed.erase(&member);
    by_use_.erase(member.ranked_as);
  }
}

void Shelf::rank(Member &member) {
  member.ranked_as = member.last_lent;
  by_use_.emplace(member.ranked_as, &member);
}

bool Shelf::hold(Member &member) {
  if (member.resting) {
    return true;
  }
  const uint64_t seen = member.slot->word.fetch_or(word::kSlow);
  if (word::phase(seen) != word::kIdle) {
    unlist(member);
    return false;
  }
  if (((seen ^ member.seen_word) & word::kGeneration) != 0) {
    note_borrow(member);
  }
  member.resting = true;
  // The return read no clock; this is the earliest that it can have been.
  member.idle_since = member.alive_at = member.seen_at;
  return true;
}

Member *Shelf::lowest_idle(Group &group) {
  while (!group.listed.empty()) {
    if (Member *member = *group.listed.begin(); hold(*member)) {
      return member;
    }
  }
  return nullptr;
}

Member *Shelf::least_recently_used() {
  while (!by_use_.empty()) {
    Member &member = *by_use_.begin()->second;
    if (!hold(member)) {
      continue;
    }
    if (member.ranked_as == member.last_lent) {
      return &member;
    }
    by_use_.erase(by_use_.begin());
    rank(member);
  }
  return nullptr;
}

Member *Shelf::least_recently_used(const Identity &identity) {
  Member *oldest = nullptr;
  for (Group *group : identity.groups) {
    Member *member = lowest_idle(*group);
    if (member != nullptr && (oldest == nullptr || member->last_lent < oldest->last_lent)) {
      oldest = member;
    }
  }
  return oldest;
}

} // namespace forebay::pool
