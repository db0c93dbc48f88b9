#include "pool/groups.h"

#include "pool/keyed.h"

namespace forebay::pool {
namespace {

using namespace std::chrono_literals;

// A failed login is remembered for a while with nobody asking, or its back-off would start again.
constexpr Duration kFailureMemory = 2min;
constexpr size_t kMostFailuresRemembered = 4096;

bool unused(const Group &group) {
  return group.members == 0 && group.incoming == 0 && group.waiters.empty();
}

} // namespace

Groups::Groups() : home_(find_or_add({}, {}).get()) {}

Group &Groups::find(std::optional<LoginView> login, std::span<const LabelView> labels, Time now) {
  if (!login && labels.empty()) {
    return *home_;
  }
  forget_unused(now);
  return *find_or_add(login, labels);
}

Group &Groups::add_vetted(std::optional<LoginView> login, std::span<const LabelView> labels,
                          Time now) {
  forget_unused(now);
  const std::shared_ptr<Group> &exact = find_or_add(login, labels);
  Group &group = vetted_.emplace_back();
  group.vetting = std::make_unique<Vetting>(Vetting{exact});
  group.identity = exact->identity;
  group.labels = exact->labels;
  return group;
}

std::shared_ptr<Group> &Groups::find_or_add(std::optional<LoginView> login,
                                            std::span<const LabelView> labels) {
  key_.clear();
  spell_key(login, labels, [&](std::string_view part) { key_.append(part); });
  auto &[key, group] = *groups_.try_emplace(key_).first;
  if (group == nullptr) {
    group = std::make_shared<Group>();
    group->key = login || !labels.empty() ? std::string_view(key) : std::string_view();
    group->labels.assign(labels.begin(), labels.end());
    if (!labels.empty()) {
      group->identity = find_or_add(login, {})->identity;
    } else {
      group->identity = std::make_shared<Identity>();
      if (login) {
        group->identity->login = {std::string(login->user), std::string(login->password)};
      }
    }
    group->identity->groups.push_back(group.get());
  }
  return group;
}

// Only each time that their number has doubled, so it costs a constant for each new group.
void Groups::forget_unused(Time now) {
  if (groups_.size() + vetted_.size() < sweep_at_) {
    return;
  }
  vetted_.remove_if(unused);
  std::unordered_set<const Group *> spent;
  for (const auto &[key, group] : groups_) {
    if (!group->labels.empty() && unused(*group) && group.use_count() == 1) {
      spent.insert(group.get());
    }
  }
  size_t remembered = 0;
  each_identity([&](Identity &identity) {
    std::erase_if(identity.groups, [&](const Group *group) { return spent.contains(group); });
    if (identity.login && identity.groups.size() == 1 && unused(identity.clean())) {
      const bool failed_lately = identity.failures > 0 && now < identity.retry_at + kFailureMemory;
      if (!failed_lately || ++remembered > kMostFailuresRemembered) {
        spent.insert(&identity.clean());
      }
    }
  });
  std::erase_if(groups_, [&](const auto &entry) {
    return spent.contains(entry.second.get()) && entry.second.use_count() == 1;
  });
  sweep_at_ = 2 * (groups_.size() + vetted_.size()) + 64;
}

} // namespace forebay::pool
