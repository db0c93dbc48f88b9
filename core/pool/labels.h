#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace forebay::pool {

inline constexpr size_t kMostLabels = 32;
inline constexpr size_t kLongestLabelName = 128;
inline constexpr size_t kLongestLabelValue = 1024;

// Names and values, sorted by name, each name once. No text holds a NUL.
using Labels = std::vector<std::pair<std::string, std::string>>;
using LabelView = std::pair<std::string_view, std::string_view>;

struct LabelChange {
  std::string name;
  std::optional<std::string> value; // empty removes the label
};

// Throws FOREBAY_LIMIT_EXCEEDED if that makes too many.
Labels with_changes(Labels labels, std::span<const LabelChange> changes);

// Those of `wanted` that `held` does not have with the same value.
Labels lacking(const Labels &wanted, const Labels &held);

// True if `held` has no state under a name that `wanted` does not ask about.
bool names_within(const Labels &held, const Labels &wanted);

} // namespace forebay::pool
