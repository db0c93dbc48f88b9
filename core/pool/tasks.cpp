#include "pool/tasks.h"

#include "pool/dispatch.h"
#include "pool/errand.h"
#include "pool/supply.h"
#include "pool/text.h"

namespace forebay::pool {
namespace {

// Closing or pinging a large pool must not take a thread for each member.
constexpr int64_t kMostInBackground = 16;
// Lifetimes fall short of `max_lifetime` by up to this part of it.
constexpr double kLifetimeJitter = 0.1;

void launch(State &pool, Member &member, bool stale = false);

void leave_background(State &pool, Member &member) {
  if (!std::exchange(member.background, false)) {
    return;
  }
  if (pool.backlog.empty()) {
    --pool.in_background;
  } else {
    launch(pool, *pool.backlog.front());
    pool.backlog.pop_front();
  }
}

void conclude(State &pool, Member &member, Errand &errand) {
  Group *heir = member.heir;
  errand.adapter = member.adapter;
  member.task_deadline = kNever;
  leave_background(pool, member);
  pool.recount(member, [&] {
    member.heir = nullptr;
    member.task = errand.task == Task::close ? Task::close : Task::none;
  });
  take_outcome(pool, member, errand, heir);
  dispatch(pool);
  let_go_if_finished(pool);
}

// For the first waiter that no earlier task is for; there is none when pre-warming.
Order order_for(const Member &member, Duration timeout) {
  const Group &heir = *member.heir;
  Order order{.login = heir.identity->login, .labels = heir.labels, .timeout = timeout};
  if (member.node != nullptr) {
    order.node = member.node->endpoint;
  }
  if (!heir.waiters.empty()) {
    const auto waiters = static_cast<int64_t>(heir.waiters.size());
    order.info = (*std::next(heir.waiters.begin(), std::min(heir.incoming, waiters) - 1))->info;
  }
  return order;
}

void launch(State &pool, Member &member, bool stale) {
  const Settings &settings = pool.settings;
  const bool connecting = member.task == Task::connect;
  const Duration timeout = connecting ? settings.connect_timeout : settings.validation_timeout;
  member.task_began = pool.now;
  member.task_deadline = pool.sole && !pool.closed ? kNever : after(pool.now, timeout);
  pool.schedule(member.task_deadline);
  pool.watch(member);
  auto errand = std::make_shared<Errand>(
      Errand{.task = member.task, .stale = stale, .severs = member.sever_at_close});
  if (connecting || member.task == Task::match) {
    errand->order = order_for(member, timeout);
  } else if (member.task == Task::check) {
    errand->upkeep = std::exchange(member.upkeep_due, false);
  }
  if (const Placement *placement = pool.placement_of(member);
      placement != nullptr &&
      (member.resource == nullptr || stale || (member.task == Task::check && !errand->upkeep))) {
    errand->survey = placement->survey_for(member);
  }
  pool.post([owner = member.pool, &member, errand] {
    perform(member, *errand);
    {
      const Lock lock(*owner);
      conclude(*owner, member, *errand);
    }
    errand->made.reset();
  });
}

void start(State &pool, Member &member, Task task, Group *heir, bool stale = false) {
  pool.shelf.unlist(member);
  pool.observe(member, member.slot->word);
  set_resting(member, false);
  member.slot->word = (member.slot->word & word::kGeneration) | word::kTended;
  member.heir_until = kNever;
  pool.recount(member, [&] {
    member.task = task;
    member.heir = heir;
    member.outdated = member.outdated && task != Task::close;
  });
  member.task_deadline = kNever;
  member.background = heir == nullptr;
  if (member.background && pool.in_background == kMostInBackground) {
    pool.backlog.push_back(&member);
    return;
  }
  pool.in_background += member.background ? 1 : 0;
  launch(pool, member, stale);
}

void start_mending(State &pool, Member &member, Task task, Group *heir, bool stale = false) {
  start(pool, member, task, heir, stale);
  pool.mending_until = member.heir_until = pool.now + kBrief;
}

const char *name_of(Task task) {
  switch (task) {
  case Task::check:
    return "check";
  case Task::match:
    return "match";
  case Task::reset:
    return "reset";
  case Task::close:
    return "close";
  default:
    return "last call";
  }
}

void give_up(State &pool, Member &member) {
  const bool was_doomed = std::exchange(member.doomed, true);
  member.task_deadline = kNever;
  leave_background(pool, member);
  pool.recount(member, [&] {
    member.stuck = true;
    member.heir = nullptr;
    member.outdated = false;
  });
  pool.changed.notify_all();
  if (member.task == Task::connect) {
    if (Placement *placement = pool.placement_of(member)) {
      placement->note_connect_late(member);
      note_node_failure(pool, *member.group->identity);
    } else if (!was_doomed) {
      const std::string limit = describe(pool.settings.connect_timeout);
      note_connect_failure(
          pool, *member.group->identity,
          {FOREBAY_CONNECT_FAILED, text("no answer within `connect_timeout`, {}", limit)});
    }
    return;
  }
  member.resource->sever();
  if (!was_doomed) {
    note_lost(pool, member, text("its {} did not end in time", name_of(member.task)));
  }
}

} // namespace

Member *start_connect(State &pool, Group &heir, std::shared_ptr<Node> node) {
  if (node == nullptr && pool.placement != nullptr) {
    node = pool.placement->next_node();
  }
  Identity &identity = *heir.identity;
  Member *member = pool.add_member(identity.clean(), Task::connect);
  if (member == nullptr) {
    note_connect_failure(
        pool, identity,
        {FOREBAY_LIMIT_EXCEEDED,
         text("this process has {} connections, the most it can", kSlotCount - 1)});
    return nullptr;
  }
  pool.owed -= pool.owed > 0 && !identity.login ? 1 : 0;
  pool.recount(*member, [&] { member->node = std::move(node); });
  start(pool, *member, Task::connect, &heir);
  if (Placement *placement = pool.placement_of(*member)) {
    placement->note_connect_begun(*member);
  }
  return member;
}

void start_check(State &pool, Member &member, Group *heir) {
  pool.totals.validations += member.upkeep_due ? 0 : 1;
  start_mending(pool, member, Task::check, heir);
}

void start_match(State &pool, Member &member, Group &heir, bool stale) {
  pool.totals.validations += stale ? 1 : 0;
  start_mending(pool, member, Task::match, &heir, stale);
  // Its verdict is for this waiter alone, so it is waited for until its deadline.
  member.heir_until = kNever;
}

void start_reauthentication(State &pool, Member &member, Group &heir) {
  pool.move_member(member, heir.identity->clean()); // resting, so no hint can take it
  start(pool, member, Task::connect, &heir);
}

void start_reset(State &pool, Member &member, Group &heir) {
  ++pool.totals.resets;
  start_mending(pool, member, Task::reset, &heir);
}

void start_close(State &pool, Member &member, Ending ending, Group *heir) {
  note_ending(member, ending);
  member.doomed = true;
  start(pool, member, Task::close, heir);
}

void supervise_task(State &pool, Member &member) {
  if (pool.now >= member.task_deadline) {
    give_up(pool, member);
  } else if (pool.now >= member.heir_until) {
    member.heir_until = kNever;
    pool.recount(member, [&] { member.heir = nullptr; });
  }
  pool.schedule(std::min(member.task_deadline, member.heir_until));
}

void draw_lifetime(State &pool, Member &member) {
  const Duration longest = pool.settings.max_lifetime;
  const double share = 1 - kLifetimeJitter * pool.host.random();
  member.expires = longest == kForever
                       ? kNever
                       : after(member.opened_at, std::chrono::round<Duration>(longest * share));
}

void move_to_own_group(State &pool, Member &member) {
  if (member.resource->labels != member.group->labels) {
    std::optional<LoginView> login;
    if (const auto &known = member.group->identity->login) {
      login = {known->user, known->password};
    }
    const Labels &labels = member.resource->labels;
    Group &own =
        pool.groups.find(login, std::vector<LabelView>(labels.begin(), labels.end()), pool.now);
    pool.move_member(member, own);
  }
}

void let_go_if_finished(State &pool) {
  if (pool.closed && pool.members.empty() && !pool.finished.exchange(true)) {
    if (pool.placement != nullptr) {
      std::exchange(pool.placement, nullptr)->detach();
    }
    // Their destructors may be the user's, so not under the lock.
    pool.host.post([adapter = std::move(pool.adapter), also = std::move(pool.node_listener)] {});
  }
}

} // namespace forebay::pool
