#include "odbc/session/insert_ids.h"

namespace forebay::odbc {

bool InsertIdTracker::must_clear_before(const Verdict &verdict, bool is_first) const {
  if (kind_ == InsertIds::unknown || verdict.only_marks_transaction) {
    return false;
  }
  if (verdict.looks_back && verdict.kind != sql::Kind::write) {
    // Clearing replaces what it would look at, which is right only if that is not the borrower's.
    if (is_first || !verdict.reads_insert_id) {
      return is_first;
    }
  }
  if (!inherited_) {
    return false;
  }
  if (verdict.reads_insert_id || !verdict.plain) {
    return true;
  }
  const bool overwrites =
      verdict.sets_insert_id && (kind_ == InsertIds::latest || verdict.target == table_);
  return verdict.may_set_insert_id && !overwrites && (generated_ || kind_ == InsertIds::local);
}

void InsertIdTracker::ran(const Verdict &verdict, bool succeeded) {
  if (!verdict.may_set_insert_id) {
    return;
  }
  left_ = true;
  inherited_ = inherited_ && !succeeded;
  if (verdict.has_generator) {
    if (!verdict.sets_insert_id || (generated_ && verdict.target != table_)) {
      table_.clear();
    } else if (!generated_) {
      table_ = verdict.target;
    }
    generated_ = true;
  }
}

void InsertIdTracker::ran_unseen() {
  left_ = generated_ = true;
  table_.clear();
}

} // namespace forebay::odbc
