#pragma once

#include "pool/labels.h"

#include <optional>
#include <set>
#include <string>

namespace forebay::odbc {

// Follows a borrow, so that it ends with labels that describe the session's state, or with none.
class LabelKeeper {
public:
  // `held` are the labels in effect.
  explicit LabelKeeper(pool::Labels &held) : held_(held) {}

  // True if the borrow has had any, so that a fresh session could not stand in for this one.
  bool is_labelled() const { return !held_.empty() || pending_ || was_labelled_; }
  // Changes that wait for a commit are included.
  pool::Labels as_set() const { return dropped_ ? pool::Labels() : pending_.value_or(held_); }
  void change(std::span<const pool::LabelChange> changes, bool in_transaction);

  // Something may have changed the session's state.
  void disturbed() { dropped_ = at_stake_ = true; }
  // Also whenever no transaction is known to be open.
  void committed();
  // Also if that only may have happened, or to a savepoint.
  void rolled_back();
  // The state has outgrown what can be tracked, so no label will outlast the borrow.
  void give_up() { has_stray_state_ = true; }

  // With no transaction open. `has_state`: the session is not as it was after its last reset.
  void end_borrow(bool has_state);

private:
  pool::Labels &held_;
  std::optional<pool::Labels> pending_;
  std::set<std::string> removed_;
  bool was_labelled_ = false;
  bool dropped_ = false;  // until the borrower labels again
  bool at_stake_ = false; // a rollback would part the state from its labels
  bool has_stray_state_ = false;
};

} // namespace forebay::odbc
