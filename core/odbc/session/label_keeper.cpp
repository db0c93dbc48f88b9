#include "odbc/session/label_keeper.h"

#include <algorithm>
#include <utility>

namespace forebay::odbc {
namespace {

bool has_name(const pool::Labels &labels, const std::string &name) {
  return std::ranges::any_of(labels, [&](const auto &label) { return label.first == name; });
}

} // namespace

void LabelKeeper::change(std::span<const pool::LabelChange> changes, bool in_transaction) {
  const pool::Labels before = pending_.value_or(held_);
  pending_ = pool::with_changes(before, changes);
  for (const auto &[name, value] : before) {
    was_labelled_ = true;
    if (!has_name(*pending_, name) && removed_.size() <= pool::kMostLabels) {
      removed_.insert(name); // past the limit, they cannot all come back
    }
  }
  at_stake_ = at_stake_ || dropped_;
  dropped_ = false;
  if (!in_transaction) {
    committed();
  }
}

void LabelKeeper::committed() {
  if (pending_) {
    held_ = *std::exchange(pending_, std::nullopt);
  }
  at_stake_ = false;
}

// Some state survives a rollback and some does not, so afterwards only a reset is sure.
void LabelKeeper::rolled_back() {
  was_labelled_ = is_labelled();
  pending_.reset();
  if (std::exchange(at_stake_, false)) {
    held_.clear();
    has_stray_state_ = true;
  }
}

void LabelKeeper::end_borrow(bool has_state) {
  committed();
  const bool lost_a_name = std::ranges::any_of(
      removed_, [&](const std::string &name) { return !has_name(held_, name); });
  if (dropped_ || has_stray_state_ || (has_state && lost_a_name)) {
    held_.clear();
  }
  removed_.clear();
  was_labelled_ = dropped_ = has_stray_state_ = false;
}

} // namespace forebay::odbc
