#include "pool/state.h"

#include "pool/callbacks.h"
#include "pool/keyed.h"

namespace forebay::pool {

void State::schedule(Time when) {
  if (when < next_tick.load(std::memory_order_relaxed)) {
    next_tick = when;
    host.wake_at(when);
  }
}

void State::post(std::function<void()> job) {
  if (gathered_) {
    gathered_->push_back(std::move(job));
  } else {
    host.post(std::move(job));
  }
}

void State::post_together(const std::function<void()> &work) {
  gathered_.emplace();
  work();
  if (auto jobs = *std::exchange(gathered_, std::nullopt); !jobs.empty()) {
    host.post([&host = host, jobs = std::move(jobs)]() mutable {
      for (auto &job : jobs) {
        host.post(std::move(job));
      }
    });
  }
}

Member *State::add_member(Group &group, Task task) {
  Slot *slot = allocate_slot();
  if (slot == nullptr) {
    return nullptr;
  }
  Member &member = members.emplace_back();
  member.position = std::prev(members.end());
  member.slot = slot;
  member.pool = shared_from_this();
  member.adapter = adapter;
  member.group = &group;
  member.task = task;

  member.seen_word = slot->word;
  slot->member = &member;
  slot->pool_key = key;
  slot->query_timeout = settings.query_timeout;
  count(member, 1);
  move_member(member, group);
  return &member;
}

void State::move_member(Member &member, Group &group) {
  shelf.unlist(member);
  recount(member, [&] { member.group = &group; });
  set_slot_key(*member.slot, vetting ? std::string_view() : group.key);
}

void State::remove_member(Member &member) {
  observe(member, member.slot->word);
  shelf.unlist(member);
  unwatch(member);
  count(member, -1);
  set_slot_key(*member.slot, {});
  free_slot(*member.slot);
  members.erase(member.position);
  changed.notify_all();
}

void State::watch(Member &member) {
  if (member.watch_index < 0) {
    member.watch_index = static_cast<int32_t>(watched.size());
    watched.push_back(&member);
    schedule(next_sample());
  }
}

void State::unwatch(Member &member) {
  if (member.watch_index >= 0) {
    watched.back()->watch_index = member.watch_index;
    watched[std::exchange(member.watch_index, -1)] = watched.back();
    watched.pop_back();
  }
}

void State::observe(Member &member, uint64_t word) {
  const uint64_t generations = (word & word::kGeneration) - (member.seen_word & word::kGeneration);
  if (generations != 0) {
    const auto borrows = static_cast<int64_t>(generations / word::kOneGeneration);
    totals.borrows += borrows;
    if (member.node != nullptr) {
      member.node->totals.borrows += borrows;
    }
    member.held_since = now;
    member.leak_reported = false;
    shelf.note_borrow(member);
  }
  if (generations != 0 || ((word ^ member.seen_word) & word::kCalls) != 0 ||
      ((word | member.seen_word) & word::kInCall) != 0) {
    member.unused_since = now;
  }
  member.seen_word = word;
  member.seen_at = now;
}

void State::count(const Member &member, int64_t sign) {
  member.group->members += sign;
  if (Node *node = member.node.get()) {
    const Task task = member.task;
    node->members += sign;
    node->stuck += member.stuck ? sign : 0;
    if (!member.stuck && task != Task::close && task != Task::drain) {
      node->staying += sign;
      node->opening += task == Task::connect ? sign : 0;
      node->mending += task != Task::connect && task != Task::none ? sign : 0;
    }
  }
  if (member.stuck) {
    stuck += sign;
    return;
  }
  if (member.task == Task::vacant) {
    return;
  }
  Identity &identity = *member.group->identity;
  counted += sign;
  identity.counted += sign;
  outdated += member.outdated ? sign : 0;
  if (member.task == Task::connect) {
    opening += sign;
    identity.opening += sign;
  } else if (member.task == Task::close || member.task == Task::drain) {
    closing += sign;
    identity.closing += sign;
  } else if (member.task != Task::none) {
    mending += sign;
  }
  if (member.heir != nullptr) {
    member.heir->incoming += sign;
    if (member.task == Task::close) {
      evicting += sign;
      member.heir->identity->opening += sign;
    } else if (member.task != Task::connect) {
      member.heir->mending += sign;
    }
  }
}

void Lock::sleep(std::condition_variable &condition, Time until) {
  if (!pool_.to_call_back.empty()) {
    unlock_and_call_back();
    lock_.lock();
  } else if (until == kNever) {
    condition.wait(lock_);
  } else {
    condition.wait_for(lock_, until - pool_.now);
  }
  pool_.now = pool_.host.now();
}

void Lock::unlock_and_call_back() {
  const auto due = std::exchange(pool_.to_call_back, {});
  lock_.unlock();
  Callbacks callbacks;
  for (const auto &wait : due) {
    callbacks.add(std::exchange(wait->on_done, nullptr));
  }
}

} // namespace forebay::pool
