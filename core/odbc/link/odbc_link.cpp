#include "odbc/link/odbc_link.h"

#include "odbc/link/at_exit.h"
#include "odbc/link/catalog.h"
#include "odbc/link/input.h"
#include "odbc/link/libpq_probes.h"
#include "odbc/link/odbc_statement.h"
#include "odbc/link/parameter_array.h"

#include <utility>

namespace forebay::odbc {

OdbcLink::OdbcLink(const std::string &connection_string, const Dialect &dialect, Duration timeout)
    : Connected(connection_string, timeout), dialect_(dialect), reader_(dialect) {
  try {
    if (dialect.taps_libpq)
      tap_.attach(connection_, *this);
    if (tap_.pgconn() != nullptr)
      require_own_session(tap_.pgconn());
  } catch (...) {
    connection_.close();
    throw;
  }
}

std::unique_ptr<Statement> OdbcLink::prepare(std::string_view sql) {
  return std::make_unique<OdbcStatement>(*this, sql);
}

std::unique_ptr<Block> OdbcLink::run(std::string_view sql) {
  ++stretch_;
  return run_in_stretch(sql);
}

std::unique_ptr<Block> OdbcLink::run_in_stretch(std::string_view sql) {
  return OdbcStatement(*this, sql).run_whole();
}

template <typename Use> std::unique_ptr<Block> OdbcLink::with_own_handle(Use use) {
  Handle handle = new_handle();
  const AtExit give_up{[&] {
    handle.front().close_cursor();
    retire(handle);
  }};
  return use(handle.front());
}

std::unique_ptr<Block> OdbcLink::run_array(std::string_view sql, const ParameterRows &rows) {
  for (size_t row = 0; row < rows.count; ++row)
    check_parameters(rows.slice(row, 1).all(), dialect_);
  ParameterArray array(rows, dialect_);
  StatementText text(sql, dialect_);
  text.fit(array.exemplars());
  admit(text, Stakes::work);
  return with_own_handle(
      [&](StatementHandle &handle) { return reader_.no_rows(array.execute(handle, text.sent())); });
}

bool OdbcLink::can_pipeline() const {
  return tap_.pgconn() != nullptr && libpq().enter_pipeline != nullptr;
}

void OdbcLink::run_pipeline(const Pipeline &pipeline, forebay_progress &progress) {
  if (can_pipeline())
    pipeliner_.run(tap_.pgconn(), dialect_, pipeline, progress);
}

void OdbcLink::cancel() noexcept {
  gate_.cancel();
  pipeliner_.cancel();
}

std::unique_ptr<Block> OdbcLink::catalog(int32_t function, Parameters arguments) {
  ++stretch_;
  free_retired(Stakes::work);
  return with_own_handle(
      [&](StatementHandle &handle) { return read_catalog(handle, function, arguments); });
}

bool OdbcLink::set_savepoint() {
  try {
    run_in_stretch("SAVEPOINT forebay_plan");
    return true;
  } catch (const Error &error) {
    if (!error.sqlstate.starts_with("25"))
      throw;
    return false;
  }
}

void OdbcLink::roll_back_to_savepoint() { run_in_stretch("ROLLBACK TO SAVEPOINT forebay_plan"); }

void OdbcLink::release_savepoint() { run_in_stretch("RELEASE SAVEPOINT forebay_plan"); }

void OdbcLink::note_reset() noexcept {
  if (std::exchange(meanings_changed_, false))
    drop_plans();
}

void OdbcLink::set_autocommit(bool on) {
  if (on == autocommit_ && !lent_)
    return;
  ++stretch_;
  connection_.set_attribute(SQL_ATTR_AUTOCOMMIT, on ? SQL_AUTOCOMMIT_ON : SQL_AUTOCOMMIT_OFF);
  autocommit_ = on;
}

void OdbcLink::end_transaction(SQLSMALLINT how) {
  ++stretch_;
  connection_.end_transaction(how);
}

void *OdbcLink::lend_hdbc() {
  lent_ = true;
  return connection_.get();
}

void OdbcLink::take_back_hdbc() {
  lent_ = false;
  distrust_plans();
  autocommit_ = connection_.attribute(SQL_ATTR_AUTOCOMMIT) == SQL_AUTOCOMMIT_ON;
}

void *OdbcLink::begin_raw() {
  provide_stand_in();
  return connection_.get();
}

// psqlodbc begins a transaction of its own to describe a column or read a large object. With none
// open, it sends nothing.
void OdbcLink::end_raw() {
  if (dialect_.error_aborts_transaction)
    rollback();
}

void OdbcLink::run_raw(void *hstmt, bool may_change_session, const std::function<void()> &call) {
  ++stretch_;
  if (may_change_session)
    distrust_plans();
  gate_.enter(hstmt);
  call();
  if (!gate_.leave())
    gate_.await_idle();
}

void OdbcLink::provide_stand_in() {
  if (dialect_.cancels_by_connection && !gate_.has_stand_in())
    gate_.set_stand_in(connection_.new_statement());
}

OdbcLink::Handle OdbcLink::new_handle() {
  provide_stand_in();
  Handle handle;
  handle.emplace_back(connection_.new_statement(), dialect_, gate_, tap_);
  return handle;
}

OdbcLink::Handle OdbcLink::spare_handle() {
  return spare_.empty() ? new_handle() : std::exchange(spare_, {});
}

void OdbcLink::keep_spare(Handle &handle) noexcept {
  if (spare_.empty() && !handle.empty() && !handle.front().spoiled())
    spare_.swap(handle);
  retire(handle);
}

void OdbcLink::distrust_plans() noexcept {
  meanings_changed_ = true;
  drop_plans();
}

void OdbcLink::admit(const StatementText &text, Stakes stakes) {
  if (stakes == Stakes::none || lent_ || !text.keeps_locks_and_schema)
    ++stretch_;
  if (lent_ || text.spoils_plans)
    distrust_plans();
  free_retired(stakes);
}

// Freeing a plan is a statement on PostgreSQL, so it waits for a moment when no work is at stake.
void OdbcLink::free_retired(Stakes stakes) {
  constexpr size_t kMostWaiting = 64;
  if (stakes == Stakes::work && dialect_.error_aborts_transaction && retired_.size() < kMostWaiting)
    return;
  for (; !retired_.empty() && gate_.idle(); retired_.pop_front())
    driver_manager().free_handle(SQL_HANDLE_STMT, retired_.front().get());
}

} // namespace forebay::odbc
