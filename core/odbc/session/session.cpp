// A session's life in the pool: set-up, return, reset and close.

#include "odbc/session/session.h"

#include "odbc/session/calls.h"
#include "pool/text.h"

#include <charconv>
#include <ctime>

namespace forebay::odbc {
namespace {

std::optional<int> port_of(const Keywords &keywords) {
  const std::string written = keywords.find({"PORT"}).value_or("");
  int port = 0;
  std::from_chars(written.data(), written.data() + written.size(), port);
  return port > 0 ? std::optional(port) : std::nullopt;
}

} // namespace

Session::Session(std::shared_ptr<const Source> source, std::unique_ptr<Link> link)
    : source_(std::move(source)), vendor_(source_->vendor), settings_(source_->settings),
      link_(std::move(link)), cache_(*link_, settings_.statement_cache, *this),
      transaction_(*link_, vendor_), insert_ids_(vendor_.traits.insert_ids) {}

void Session::start(int first_descriptor, const pool::Order &order) {
  const std::optional<pool::Login> &login = order.login;
  node_ = order.node ? text("{}:{}", order.node->address, order.node->port) : "";
  try {
    transient_ = vendor_.is_transient(*link_);
    if (vendor_.traits.remote) {
      prove_socket(first_descriptor, order.node ? order.node->port : port_of(source_->keywords));
    }
    vendor_.configure(*link_, source_->keywords, settings_);
    if (settings_.prepares) {
      learn_two_phase();
    }
    if (login) {
      const std::string_view sql = vendor_.traits.viewpoint_sql;
      viewpoint_ = sql.empty() ? login->user : std::string(link_->run(sql)->text_at(0, 0));
    }
    finish_setup();
  } catch (Error &error) {
    if (is_lost(error)) {
      error.status = FOREBAY_CONNECTION_LOST;
    } else if (blame_for(error) != Blame::borrower) { // `init_sql` may do better on another node
      error.status = FOREBAY_CONNECT_FAILED;
    }
    throw;
  }
}

void Session::prove_socket(int first_descriptor, std::optional<int> port) {
  socket_.prove(first_descriptor, port, [&](size_t padding) {
    try {
      link_->run(text("{} 'x{}'", vendor_.traits.proof_verb, std::string(padding, 'x')));
    } catch (const Error &error) {
      // Only the bytes matter, so a database may well refuse the statement.
      if (vendor_.is_lost(error)) {
        throw;
      }
    }
  });
}

// What follows both a connect and a reset. `read_only` comes last, so that `init_sql` may write.
void Session::finish_setup() {
  use_catalogue(viewpoint_);
  if (catalogue_->is_due()) {
    catalogue_->check(*link_, node_);
  }
  run_init_sql();
  link_->note_reset();
  link_->forget_use();
  if (settings_.read_only) {
    vendor_.make_read_only(*link_);
  }
  use_autocommit(settings_.autocommit);
}

void Session::run_init_sql() {
  size_t number = 0;
  try {
    for (const std::string &statement : settings_.init_sql) {
      ++number;
      link_->prepare(statement)->execute({}, Stakes::work);
    }
    if (number != 0) {
      // In case it began a transaction, which the first borrower would roll back.
      link_->commit();
    }
  } catch (Error &error) {
    error.message = text("statement {} of `init_sql` failed: {}", number, error.message);
    throw;
  }
}

void Session::use_autocommit(bool on) {
  transaction_.choose_autocommit(on);
  transaction_.apply_autocommit();
}

void Session::use_catalogue(const std::string &viewpoint) {
  catalogue_ = source_->catalogues.seen_from(viewpoint);
  upkeep_topic = catalogue_.get();
}

void Session::forget_borrow() {
  was_looked_at_ = false;
  insert_ids_.end_borrow();
  transaction_.enlistment() = {};
  journal_.reset();
  link_->forget_use();
  used_ = exposed_ = has_new_state_ = began_in_sql_ = false;
}

void Session::report_schema_changes() {
  if (std::exchange(changed_schema_, false)) {
    source_->catalogues.invalidate();
  }
  if (std::exchange(may_have_changed_schema_, false)) {
    source_->catalogues.doubt();
  }
}

// Each of these would make `settle` call the driver. State that it finds by itself, in a soiled
// session, drops the labels, and so is left to a worker.
bool Session::settles_at_once() const {
  return cursors_.empty() && !transaction_.may_be_open() && loan_.number == 0 &&
         !(has_new_state_ && label_keeper_.is_labelled());
}

pool::Settled Session::settle(pool::Call &call) {
  cursors_.close_all();
  report_schema_changes();
  if (transaction_.enlistment().is_prepared) {
    return pool::Settled::broken; // closing it lets recovery have the branch
  }
  if (transaction_.may_be_open()) {
    roll_back_borrow(call);
  }
  if (loan_.number != 0) {
    tend(call, &Session::end_loan);
  }
  transaction_.choose_autocommit(settings_.autocommit);
  if (is_soiled()) {
    note_state_change();
  }
  const bool was_labelled = label_keeper_.is_labelled();
  label_keeper_.end_borrow(dirty_);
  if (!labels.empty() && has_new_state_) {
    tend(call, &Session::keep_state);
  }
  const bool was_used = used_;
  forget_borrow();

  // Whatever the policy, state that has lost its labels must go, and so must Forebay's own.
  const SessionReset policy = settings_.session_reset;
  const bool resets =
      policy == SessionReset::always
          ? was_used || was_labelled
          : dirty_ && (policy == SessionReset::automatic || was_labelled || took_role_);
  // A transient database is only rolled back, so there is nothing else to do but guard it again.
  if (labels.empty() && resets && (!transient_ || settings_.read_only)) {
    return pool::Settled::needs_reset;
  }
  if (was_used) {
    ask_for_check(call);
  }
  return pool::Settled::clean;
}

bool Session::reset() {
  // The pool also resets a transient session whose borrow was discarded or taken back.
  cursors_.close_all();
  report_schema_changes();
  transaction_.end_borrow();
  end_loan();
  label_keeper_.end_borrow(dirty_);
  forget_borrow();
  dirty_ = made_read_only_ = took_role_ = false;
  temporaries_.clear();
  footprint_.clear();
  returned_at_ = {};
  if (transient_) {
    if (settings_.read_only) {
      vendor_.make_read_only(*link_);
    }
    use_autocommit(settings_.autocommit);
    return true;
  }
  if (!vendor_.traits.resets || beyond_reset_) {
    return false;
  }
  use_autocommit(true);
  if (!vendor_.reset(*link_, source_->keywords, settings_)) {
    return false;
  }
  insert_ids_.cleared();
  finish_setup();
  if (std::exchange(driver_touched_, false)) {
    use_autocommit(true);
    vendor_.realign_driver(*link_);
    use_autocommit(settings_.autocommit);
  }
  return true;
}

void Session::validate() {
  if (!check_earlier_borrows()) {
    vendor_.ping(*link_, transaction_.link_autocommit());
  }
}

void Session::close() {
  cursors_.close_all();
  report_schema_changes();
  link_->close();
  // Our descriptor, and any in a forked child, would otherwise keep the connection open.
  socket_.shut_down();
}

void Session::sever() noexcept {
  if (socket_.is_proved()) {
    link_->note_severed();
    socket_.shut_down();
  }
}

bool Session::is_lost(const Error &error) const {
  return is_turned_away_ || vendor_.is_lost(error) || link_->has_ended() ||
         socket_.news() == Socket::News::hung_up;
}

// With no pool, each connect would have looked for the file afresh. That costs half as much as a
// short read, so a Pool looks once in each tick of the kernel's clock.
bool Session::is_time_to_check_file() {
  timespec tick{};
  ::clock_gettime(CLOCK_MONOTONIC_COARSE, &tick);
  const auto now = std::chrono::seconds(tick.tv_sec) + std::chrono::nanoseconds(tick.tv_nsec);
  return std::exchange(file_checked_at_, now) != now || settings_.as_the_driver;
}

bool Session::look_at_once() {
  was_looked_at_ =
      !is_soiled() && (vendor_.traits.remote ? socket_.news() == Socket::News::none : !is_dead());
  if (!was_looked_at_) {
    file_checked_at_ = {}; // so that the look which follows finds what this one did
  }
  return was_looked_at_;
}

// After the first look at its labels, the borrower relies on them.
bool Session::is_unfit_unused() {
  return !used_ && ((is_soiled() && !(is_labelled() && was_looked_at_)) || is_dead());
}

// The pool would not carry a borrower's choice of autocommit over to a replacement.
bool Session::died_unused() {
  const bool died = !was_looked_at_ && transaction_.autocommit() == settings_.autocommit &&
                    !transaction_.enlistment().guards && !journal_ && is_unfit_unused();
  was_looked_at_ = true;
  return died;
}

bool Session::is_dead() {
  // Data may be the server's farewell, or only a notice.
  const Socket::News news = socket_.news();
  const bool checks_file = !vendor_.traits.remote && is_time_to_check_file();
  if (news != Socket::News::data && !checks_file) {
    return news == Socket::News::hung_up;
  }
  try {
    vendor_.ping(*link_, transaction_.link_autocommit());
    return false;
  } catch (const Error &) {
    return true;
  }
}

} // namespace forebay::odbc
