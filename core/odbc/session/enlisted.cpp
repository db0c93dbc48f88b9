// A session's part in a transaction scope.

#include "odbc/session/calls.h"
#include "odbc/vendors/two_phase.h"
#include "pool/participant.h"
#include "pool/text.h"

namespace forebay::odbc {
namespace {

constexpr std::string_view kNotEntitled = "42501";

// Runs `step`, and gives an error that has `sqlstate` the status that a participant has for it.
template <typename Step> void with_status(int32_t status, std::string_view sqlstate, Step step) {
  try {
    step();
  } catch (Error &error) {
    if (error.status == FOREBAY_DATABASE_ERROR && error.sqlstate == sqlstate) {
      error.status = status;
    }
    throw;
  }
}

template <typename Step> void unless_aborted(Step step) {
  with_status(FOREBAY_ROLLED_BACK, "25P02", step);
}

// It holds no state, since a call may replace the session that it was asked of.
class SessionParticipant final : public pool::Participant {
public:
  void begin(pool::Call &call, const std::string &xid) override { session(call).enlist(xid); }

  bool has_work(pool::Call &call) override {
    if (session(call).transaction().has_fault()) {
      unless_aborted([&] { perform(call, &Session::check_branch); });
    }
    return session(call).has_branch_work();
  }

  void commit(pool::Call &call) override {
    session(call).transaction().enlistment().guards = false;
    unless_aborted([&] { odbc::commit(call); });
  }

  std::string prepare(pool::Call &call) override {
    unless_aborted([&] { perform(call, &Session::prepare_branch); });
    return session(call).store();
  }

  bool finish(pool::Call &call, const std::string &xid, bool commit) override {
    const auto found = std::make_shared<bool>();
    with_status(FOREBAY_LOGIN_REFUSED, kNotEntitled, [&] {
      perform(call, [=](Session &session) { *found = session.finish_prepared(xid, commit); });
    });
    return *found;
  }

  Listing list_prepared(pool::Call &call) override {
    const auto xids = std::make_shared<std::vector<std::string>>();
    perform_afresh(call, [=](Session &session) { *xids = session.list_prepared(); });
    return {session(call).store(), std::move(*xids)};
  }

  bool is_held(pool::Call &call, const std::string &xid) override {
    const auto held = std::make_shared<bool>();
    inspect(call, [=](Session &session) {
      *held = session.vendor().traits.two_phase->is_held(session.link(), xid);
    });
    return *held;
  }

  std::vector<std::string> entitled(pool::Call &call, const std::string &xid) override {
    const auto users = std::make_shared<std::vector<std::string>>();
    inspect(call, [=](Session &session) {
      *users = session.vendor().traits.two_phase->entitled(session.link(), xid);
    });
    return std::move(*users);
  }

private:
  static Session &session(pool::Call &call) { return static_cast<Session &>(call.resource()); }
};

} // namespace

pool::Participant *Session::participant() {
  static constinit SessionParticipant participant;
  return &participant;
}

// Asked at connect, so that a borrow can be refused with no round trip.
void Session::learn_two_phase() {
  const TwoPhase *two_phase = vendor_.traits.two_phase;
  obstacle_ = two_phase != nullptr
                  ? two_phase->obstacle(*link_)
                  : "Forebay has two-phase commit only for PostgreSQL and MariaDB; "
                    "set `transactions` to local";
  if (obstacle_.empty()) {
    store_ = two_phase->store(*link_);
  }
}

void Session::enlist(const std::string &xid) {
  if (!xid.empty() && !obstacle_.empty()) {
    throw Error(FOREBAY_NOT_SUPPORTED, obstacle_, "0A000");
  }
  transaction_.choose_autocommit(false);
  // If the pool stopped being xa while the borrower waited, the branch can still commit alone.
  transaction_.enlistment() = {.guards = true, .xid = settings_.prepares ? xid : ""};
}

void Session::refuse_ending_in_scope() const {
  if (transaction_.enlistment().guards) {
    throw Error(FOREBAY_TRANSACTION_OPEN,
                "the connection was borrowed inside a transaction scope, which alone may commit "
                "it, and this would commit or end the transaction; leave that to the scope, or "
                "borrow outside it",
                "2D000");
  }
}

void Session::check_branch() {
  expect(Hazard::lost_work);
  transaction_.check_alive();
}

bool Session::has_branch_work() {
  if (transaction_.enlistment().was_rolled_back) {
    throw Error(FOREBAY_ROLLED_BACK, "a borrower rolled its work back");
  }
  return transaction_.may_be_open();
}

void Session::prepare_branch() {
  if (!settings_.prepares) {
    throw Error(FOREBAY_NOT_SUPPORTED, "its `transactions` is no longer xa");
  }
  check_branch();
  cursors_.close_all();
  transaction_.prepare();
}

bool Session::finish_prepared(const std::string &xid, bool commit) {
  expect(Hazard::lost_work);
  bool found = false;
  try {
    found = transaction_.finish_prepared(xid, commit);
  } catch (const Error &error) {
    if (error.sqlstate != kNotEntitled) {
      throw;
    }
    dirty_ = took_role_ = true;
    label_keeper_.give_up();
    if (!vendor_.traits.two_phase->become_owner(*link_, xid)) {
      throw;
    }
    found = transaction_.finish_prepared(xid, commit);
  }
  commit ? label_keeper_.committed() : label_keeper_.rolled_back();
  return found;
}

std::vector<std::string> Session::list_prepared() {
  expect(hazard_so_far());
  if (!settings_.prepares || !obstacle_.empty()) {
    return {};
  }
  use_autocommit(true);
  return vendor_.traits.two_phase->prepared(*link_);
}

} // namespace forebay::odbc
