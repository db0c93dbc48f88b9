#include "pool/labels.h"

#include "pool/error.h"
#include "pool/text.h"

#include <algorithm>

namespace forebay::pool {
namespace {

bool by_name(const Labels::value_type &a, const Labels::value_type &b) { return a.first < b.first; }

} // namespace

Labels with_changes(Labels labels, std::span<const LabelChange> changes) {
  for (const LabelChange &change : changes) {
    std::erase_if(labels, [&](const auto &label) { return label.first == change.name; });
    if (change.value) {
      labels.emplace_back(change.name, *change.value);
    }
  }
  if (labels.size() > kMostLabels) {
    throw Error(FOREBAY_LIMIT_EXCEEDED, text("a connection can have {} labels", kMostLabels));
  }
  std::sort(labels.begin(), labels.end());
  return labels;
}

Labels lacking(const Labels &wanted, const Labels &held) {
  Labels lacked;
  std::set_difference(wanted.begin(), wanted.end(), held.begin(), held.end(),
                      std::back_inserter(lacked));
  return lacked;
}

bool names_within(const Labels &held, const Labels &wanted) {
  return std::includes(wanted.begin(), wanted.end(), held.begin(), held.end(), by_name);
}

} // namespace forebay::pool
