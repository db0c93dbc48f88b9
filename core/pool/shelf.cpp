#include "pool/shelf.h"

#include "pool/state.h"

namespace forebay::pool {

void set_resting(Member &member, bool resting) {
  const int64_t change = (resting ? 1 : 0) - (std::exchange(member.resting, resting) ? 1 : 0);
  member.pool->resting += change;
  if (member.node != nullptr) {
    member.node->resting += change;
  }
}

void Shelf::list(Member &member, bool just_used) {
  if (std::exchange(member.listed, true)) {
    return;
  }
  if (just_used) {
    member.group->listed.push_front(member);
    by_use_.push_back(member);
  } else {
    member.group->listed.push_back(member);
    by_use_.push_front(member);
  }
  if (member.node != nullptr) {
    just_used ? member.node->listed_members.push_front(member)
              : member.node->listed_members.push_back(member);
  }
}

void Shelf::unlist(Member &member) {
  if (std::exchange(member.listed, false)) {
    member.group->listed.remove(member);
    by_use_.remove(member);
    if (member.node != nullptr) {
      member.node->listed_members.remove(member);
    }
  }
}

void Shelf::note_borrow(Member &member) {
  if (member.listed) {
    by_use_.remove(member);
    by_use_.push_back(member);
  }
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
  set_resting(member, true);
  // The return read no clock; this is the earliest that it can have been.
  member.idle_since = member.alive_at = member.seen_at;
  return true;
}

Member *Shelf::idle_from(Member *member) {
  while (member != nullptr) {
    Member *next = Group::Listed::after(*member);
    if (hold(*member)) {
      break;
    }
    member = next;
  }
  return member;
}

Member *Shelf::least_recently_used() {
  while (Member *member = by_use_.front()) {
    // Holding it may show that it has been borrowed since, and so move it.
    if (hold(*member) && member == by_use_.front()) {
      return member;
    }
  }
  return nullptr;
}

Member *Shelf::least_recently_used(const Identity &identity) {
  Member *oldest = nullptr;
  for (Group *group : identity.groups) {
    Member *member = first_idle(*group);
    if (member != nullptr && (oldest == nullptr || member->idle_since < oldest->idle_since)) {
      oldest = member;
    }
  }
  return oldest;
}

} // namespace forebay::pool
