#include "odbc/session/transaction.h"

#include "odbc/vendors/two_phase.h"
#include "pool/text.h"

namespace forebay::odbc {

using sql::Kind;

void Transaction::ask_server() {
  if (const auto open = vendor_.ask_for_transaction(link_)) {
    state_ = *open ? State::open : State::none;
  }
}

bool Transaction::is_in_doubt() const {
  return vendor_.traits.remote && link_autocommit_ && !fault_ &&
         (state_ == State::unsure || exposed_);
}

bool Transaction::is_open() const {
  return fault_ || vendor_.sees_transaction(link_).value_or(state_ != State::none);
}

// Takes the driver's word for the state, if it has one.
bool Transaction::observe() {
  const auto open = vendor_.sees_transaction(link_);
  if (open) {
    state_ = *open ? State::open : State::none;
  }
  return open.has_value();
}

void Transaction::apply_autocommit() {
  if (link_autocommit_ == autocommit_) {
    return;
  }
  if (link_autocommit_ && state_ == State::unsure) {
    ask_server();
  }
  if (state_ == State::none || (state_ == State::unsure && !begun_by_sql_)) {
    link_.set_autocommit(autocommit_);
    link_autocommit_ = autocommit_;
  }
}

void Transaction::check_alive() {
  if (!fault_) {
    return;
  }
  if (!doomed_ && !vendor_.ended_transaction(link_, *fault_, had_work_before_fault_)) {
    fault_.reset();
    had_work_before_fault_ = false;
    return;
  }
  doomed_ = true;
  throw Error(FOREBAY_DATABASE_ERROR,
              text("the transaction is aborted and its work is not committed; roll back before "
                   "going on. The cause: {}",
                   fault_->message),
              "25P02");
}

void Transaction::begin_branch() {
  if (!enlistment_.xid.empty() && !in_branch_ &&
      vendor_.traits.two_phase->begin(link_, enlistment_.xid)) {
    in_branch_ = true;
    state_ = State::open;
  }
}

Stakes Transaction::admit(const Verdict &verdict) {
  if (verdict.kind != Kind::rollback_to_savepoint) {
    check_alive();
    apply_autocommit();
    begin_branch();
    // Afterwards it would be too late to learn whether a deadlock took a transaction with it.
    if (state_ == State::unsure && !vendor_.traits.errors_abort && !verdict.only_reads &&
        !verdict.looks_back) {
      ask_server();
    }
  }
  return state_ == State::none && !exposed_ ? Stakes::none : Stakes::work;
}

bool Transaction::would_commit(const Verdict &verdict) const {
  if (verdict.indelible ||
      (verdict.may_commit && (verdict.kind != Kind::begin || (has_work_ && may_be_open())))) {
    return true;
  }
  const bool commits_alone = (link_autocommit_ && state_ != State::open) || exposed_;
  return commits_alone && !verdict.only_reads && !verdict.only_marks_transaction;
}

void Transaction::touch() {
  if (!link_autocommit_ && vendor_.traits.remote) {
    state_ = State::open;
  }
}

void Transaction::ran(const Verdict &verdict) {
  has_work_ = has_work_ || !verdict.only_reads || !verdict.plain;
  if (observe()) {
    return;
  }
  unseen_ = unseen_ || verdict.may_steer;
  steered_ = steered_ || (verdict.may_steer && !verdict.only_sets);
  if (!link_autocommit_) {
    state_ = State::open;
  } else if (verdict.may_steer || (verdict.may_commit && state_ == State::open)) {
    state_ = State::unsure;
  }
}

void Transaction::succeeded(const Verdict &verdict) {
  ran(verdict);
  if (verdict.kind == Kind::begin && link_autocommit_ && vendor_.traits.remote) {
    state_ = State::open;
    begun_by_sql_ = true;
  } else if (verdict.kind == Kind::rollback_to_savepoint) {
    fault_.reset();
    doomed_ = false;
  }
}

void Transaction::failed(const Verdict &verdict, const Error &error) {
  const bool was_outside = link_autocommit_ && state_ == State::none && !exposed_;
  // Where errors abort, the server is asked later, and so "BEGIN; <error>" is found out too.
  const bool may_have_begun = vendor_.traits.errors_abort && verdict.may_steer;
  if (vendor_.sees_transaction(link_).has_value()) {
    suspect(error);
    ran(verdict);
    return;
  }
  const bool had_work = has_work_ && state_ == State::open;
  ran(verdict);
  if (!was_outside || may_have_begun) {
    suspect(error);
    had_work_before_fault_ = fault_ && had_work;
  }
}

void Transaction::suspect(const Error &error) {
  const bool was_open = state_ != State::none;
  if (doomed_ || error.status != FOREBAY_DATABASE_ERROR) {
    observe();
  } else if (observe()) {
    if (was_open && state_ == State::none) {
      fault_ = error;
      doomed_ = true;
    }
  } else if ((was_open || exposed_) && !fault_) {
    fault_ = error;
    had_work_before_fault_ = has_work_ && state_ == State::open;
  }
}

void Transaction::expose() {
  apply_autocommit();
  begin_branch();
  touch();
  exposed_ = unseen_ = steered_ = true;
}

void Transaction::commit() {
  if (!may_be_open()) {
    return;
  }
  try {
    if (in_branch_) {
      vendor_.traits.two_phase->commit_alone(link_, enlistment_.xid);
    } else if (has_work_ || unseen_) {
      vendor_.commit(link_, begun_by_sql_ && state_ == State::open);
    } else {
      link_.commit();
    }
  } catch (const Error &error) {
    // A second commit would find nothing open, and succeed.
    if (!observe() || state_ == State::none) {
      fault_ = error;
      doomed_ = true;
    }
    throw;
  }
  ended();
}

void Transaction::prepare() {
  if (exposed_) {
    link_.take_back_hdbc();
  }
  vendor_.traits.two_phase->prepare(link_, enlistment_.xid);
  enlistment_.is_prepared = true;
  state_ = State::none;
}

bool Transaction::finish_prepared(const std::string &xid, bool commit) {
  if (!in_branch_) {
    choose_autocommit(true);
    apply_autocommit();
  }
  const bool found = vendor_.traits.two_phase->finish(link_, xid, commit);
  enlistment_.is_prepared = false;
  ended();
  return found;
}

void Transaction::rollback() {
  if (in_branch_) {
    vendor_.traits.two_phase->roll_back(link_, enlistment_.xid);
  } else if (may_be_open()) {
    vendor_.rollback(link_, begun_by_sql_ && state_ == State::open);
  }
  ended();
}

void Transaction::ended() {
  state_ = State::none;
  has_work_ = begun_by_sql_ = in_branch_ = doomed_ = had_work_before_fault_ = false;
  fault_.reset();
}

void Transaction::end_borrow() {
  if (exposed_) {
    link_.take_back_hdbc();
  }
  rollback();
  if (exposed_) {
    link_.set_autocommit(link_autocommit_);
  }
  exposed_ = unseen_ = steered_ = false;
}

} // namespace forebay::odbc
