#include "odbc/link/odbc_link.h"

#include "odbc/link/at_exit.h"
#include "odbc/link/catalog.h"
#include "odbc/link/odbc_statement.h"

#include <utility>

namespace forebay::odbc {

std::unique_ptr<Statement> OdbcLink::prepare(std::string_view sql) {
  return std::make_unique<OdbcStatement>(*this, sql);
}

std::unique_ptr<Block> OdbcLink::run(std::string_view sql) {
  ++stretch_;
  // What set-up texts learn of the zone is not kept, since a later one may change it.
  const std::optional<bool> known = zone_is_utc_;
  std::unique_ptr<Block> block = run_in_stretch(sql);
  zone_is_utc_ = known;
  return block;
}

std::unique_ptr<Block> OdbcLink::run_in_stretch(std::string_view sql) {
  return OdbcStatement(*this, sql).run_whole();
}

std::unique_ptr<Block> OdbcLink::catalog(int32_t function, Parameters arguments) {
  ++stretch_;
  Handle handle = new_handle();
  const AtExit give_up{[&] {
    handle.front().close_cursor();
    retire(handle);
  }};
  free_retired(Stakes::work);
  return read_catalog(handle.front(), function, arguments);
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
  settings_changed_ = false;
  if (std::exchange(meanings_changed_, false)) {
    drop_plans();
    zone_is_utc_.reset();
  }
}

void OdbcLink::note_kept_state() noexcept {
  distrust_session(true);
  settings_changed_ = false;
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
  distrust_session(false);
  return connection_.get();
}

void OdbcLink::take_back_hdbc() {
  lent_ = false;
  distrust_session(true);
  autocommit_ = connection_.attribute(SQL_ATTR_AUTOCOMMIT) == SQL_AUTOCOMMIT_ON;
}

OdbcLink::Handle OdbcLink::new_handle() {
  if (dialect_.cancels_by_connection && !gate_.has_stand_in())
    gate_.set_stand_in(connection_.new_statement());
  Handle handle;
  handle.emplace_back(connection_.new_statement(), dialect_, gate_);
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

void OdbcLink::distrust_session(bool spoils_plans) {
  settings_changed_ = true;
  zone_is_utc_.reset();
  if (spoils_plans) {
    meanings_changed_ = true;
    drop_plans();
  }
}

void OdbcLink::admit(const StatementText &text, Stakes stakes) {
  if (stakes == Stakes::none || lent_ || !text.keeps_locks_and_schema)
    ++stretch_;
  if (lent_ || !text.keeps_settings)
    distrust_session(lent_ || text.spoils_plans);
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

void OdbcLink::place_instants(const Blocks &blocks) {
  std::vector<int64_t *> instants;
  for (const std::unique_ptr<Block> &block : blocks)
    for (const forebay_value &value : block->cells())
      if (value.type == FOREBAY_INSTANT)
        instants.push_back(const_cast<int64_t *>(&value.integer));
  if (instants.empty())
    return;
  const bool is_utc = zone_is_utc_ ? *zone_is_utc_ : dialect_.zone_is_utc(*this);
  if (!settings_changed_)
    zone_is_utc_ = is_utc;
  if (!is_utc)
    dialect_.to_utc(*this, instants);
}

} // namespace forebay::odbc
