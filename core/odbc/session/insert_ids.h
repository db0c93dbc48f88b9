#pragma once

#include "odbc/session/verdict.h"

#include <string>

namespace forebay::odbc {

// Tracks the last insert id, which plain inserts leave in the session, so that it is cleared only
// when a later borrower could read it.
//
// Once a borrower has inserted, clearing would wipe its own id. So the choice is made before that
// insert: clear, unless the insert is sure to overwrite all that was left.
class InsertIdTracker {
public:
  explicit InsertIdTracker(InsertIds kind) : kind_(kind) {}

  bool is_inherited() const { return inherited_; }
  bool must_clear_before(const Verdict &verdict, bool is_first) const;
  void cleared() { *this = InsertIdTracker(kind_); }
  void ran(const Verdict &verdict, bool succeeded);
  // The borrower has the raw handle, and may insert anywhere.
  void ran_unseen();
  void end_borrow() { inherited_ = left_; }

private:
  InsertIds kind_;
  bool left_ = false;      // by any borrower, this one too
  bool inherited_ = false; // from an earlier one
  bool generated_ = false; // by something known to generate ids
  std::string table_;      // the only table whose ids are left, if there is just one
};

} // namespace forebay::odbc
