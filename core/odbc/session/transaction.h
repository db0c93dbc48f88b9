#pragma once

#include "odbc/session/verdict.h"

#include <optional>

namespace forebay::odbc {

// A borrow's part in a transaction scope.
struct Enlistment {
  bool guards = false; // so only the scope may commit
  std::string xid;     // empty unless it can be prepared
  bool was_rolled_back = false;
  bool is_prepared = false;
};

// What is open on a link, so that a rollback is sent only when needed and a commit never lies.
class Transaction {
public:
  // The link is in autocommit mode.
  Transaction(Link &link, const Vendor &vendor) : link_(link), vendor_(vendor) {}

  bool autocommit() const { return autocommit_; }
  // The link follows at its next use, so a change that is undone costs nothing. Commit before
  // switching it on.
  void choose_autocommit(bool on) { autocommit_ = on; }
  // Gives the link the chosen mode, unless that could commit a transaction begun in SQL.
  void apply_autocommit();
  bool link_autocommit() const { return link_autocommit_; }

  // Throws if an error has ended the transaction.
  void check_alive();
  // Before a statement: checks as above, and gives the link its mode.
  Stakes admit(const Verdict &verdict);
  // True if the admitted statement may have committed, should its reply never come.
  bool would_commit(const Verdict &verdict) const;
  // One of our own statements is about to run inside the borrower's transaction.
  void touch();
  void succeeded(const Verdict &verdict);
  void failed(const Verdict &verdict, const Error &error);
  // An error that came apart from a statement's own, as in a fetch.
  void suspect(const Error &error);

  // The borrower has the raw handle, so from now on anything may be open.
  void expose();

  // True if only the server can tell whether one `is_open`.
  bool is_in_doubt() const;
  void ask_server();
  // In doubt, it is. Unlike `may_be_open`, it takes a commit to have closed what it cannot see.
  bool is_open() const;

  bool may_be_open() const { return state_ != State::none || unseen_ || fault_; }
  // Nothing is open, and nothing can have switched the server to committing each statement.
  bool is_fresh() const { return !is_open() && !steered_; }
  // Call `check_alive` first.
  void commit();
  void rollback();
  // Rolls back if it `may_be_open`, and forgets the borrow.
  void end_borrow();

  Enlistment &enlistment() { return enlistment_; }
  const Enlistment &enlistment() const { return enlistment_; }
  bool has_fault() const { return fault_.has_value(); }
  // Call `check_alive` first.
  void prepare();
  // Its own branch, or with nothing open, any.
  bool finish_prepared(const std::string &xid, bool commit);

private:
  enum class State { none, unsure, open };

  void begin_branch();
  void ran(const Verdict &verdict);
  void ended();
  bool observe();

  Link &link_;
  const Vendor &vendor_;
  bool autocommit_ = true;
  bool link_autocommit_ = true;
  State state_ = State::none;
  bool has_work_ = false;     // it has done more than read
  bool begun_by_sql_ = false; // in autocommit mode
  bool unseen_ = false;       // the borrow ran something that may have changed the server's mode
  bool steered_ = false;      // and that was more than a setting which leaves the mode alone
  bool exposed_ = false;
  std::optional<Error>
      fault_;           // may have ended the transaction; judged only if the borrower goes on
  bool doomed_ = false; // it did
  bool had_work_before_fault_ = false;
  Enlistment enlistment_;
  bool in_branch_ = false; // begun by the vendor's two-phase SQL, so only that can end it
};

} // namespace forebay::odbc
