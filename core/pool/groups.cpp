#include "pool/groups.h"

namespace forebay::pool {
namespace {

using namespace std::chrono_literals;

// A failed login is remembered for a while with nobody asking, or its back-off would start again.
constexpr Duration kFailureMemory = 2min;
constexpr size_t kMostFailuresRemembered = 4096;

bool unused(const Group &group) {
  return group.members == 0 && group.incoming == 0 && group.waiters.empty();
}

// No part holds a NUL.
void append_part(std::string &key, const std::string &part) { key.append(part).push_back('\0'); }

} // namespace

Groups::Groups() : home_(&find_or_add(nullptr, {})) {}

Group &Groups::find(const Login *login, const Labels &labels, Time now) {
  if (login == nullptr && labels.empty()) {
    return *home_;
  }
  if (groups_.size() >= sweep_at_) {
    forget_unused(now);
  }
  return find_or_add(login, labels);
}

Group &Groups::find_or_add(const Login *login, const Labels &labels) {
  key_.assign(1, login == nullptr ? '-' : '+');
  if (login != nullptr) {
    append_part(key_, login->user);
    append_part(key_, login->password);
  }
  for (const auto &[name, value] : labels) {
    append_part(key_, name);
    append_part(key_, value);
  }
  const auto [place, added] = groups_.try_emplace(key_);
  Group &group = place->second;
  if (added) {
    group.labels = labels;
    if (!labels.empty()) {
      group.identity = find_or_add(login, {}).identity;
    } else {
      group.identity = std::make_shared<Identity>();
      if (login != nullptr) {
        group.identity->login = *login;
      }
    }
    group.identity->groups.push_back(&group);
  }
  return group;
}

void Groups::forget_unused(Time now) {
  const auto spent = [](const Group &group) { return !group.labels.empty() && unused(group); };
  each_identity([&](Identity &identity) {
    std::erase_if(identity.groups, [&](const Group *group) { return spent(*group); });
  });
  size_t remembered = 0;
  std::erase_if(groups_, [&](const auto &entry) {
    const Group &group = entry.second;
    const Identity &identity = *group.identity;
    if (!group.labels.empty() || !identity.login) {
      return spent(group);
    }
    if (!unused(group) || identity.groups.size() > 1) {
      return false;
    }
    const bool failed_lately = identity.failures > 0 && now < identity.retry_at + kFailureMemory;
    return !failed_lately || ++remembered > kMostFailuresRemembered;
  });
  sweep_at_ = 2 * groups_.size() + 64;
}

} // namespace forebay::pool
