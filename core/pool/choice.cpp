#include "pool/choice.h"

#include <algorithm>

namespace forebay::pool {
namespace {

Member *first_acceptable(State &pool, Group &among, const Group &asker) {
  Member *member = pool.placement != nullptr ? pool.placement->least_busy(among) : nullptr;
  if (member != nullptr && !asker.turned_down(*member)) {
    return member;
  }
  member = pool.shelf.first_idle(among);
  while (member != nullptr && asker.turned_down(*member)) {
    member = pool.shelf.next_idle(*member);
  }
  return member;
}

double weight_of(const State &pool, const Labels &held, const Labels &wanted) {
  double total = 0;
  for (const auto &label : held) {
    if (std::binary_search(wanted.begin(), wanted.end(), label)) {
      const auto weight = pool.settings.label_weights.find(label.first);
      total += weight == pool.settings.label_weights.end() ? 1 : weight->second;
    }
  }
  return total;
}

Member *closest(State &pool, const Group &asker) {
  Member *best = nullptr;
  double greatest = 0;
  for (Group *other : asker.identity->groups) {
    if (other->listed.front() == nullptr || !names_within(other->labels, asker.labels)) {
      continue;
    }
    if (const double weight = weight_of(pool, other->labels, asker.labels); weight > greatest) {
      if (Member *member = first_acceptable(pool, *other, asker)) {
        best = member;
        greatest = weight;
      }
    }
  }
  return best;
}

} // namespace

Member *choose_idle(State &pool, Group &group) {
  Member *member = first_acceptable(pool, group.vetting ? *group.vetting->exact : group, group);
  if (member != nullptr || group.labels.empty()) {
    return member;
  }
  if (pool.settings.closest_match) {
    member = closest(pool, group);
  }
  return member != nullptr ? member : first_acceptable(pool, group.identity->clean(), group);
}

} // namespace forebay::pool
