#pragma once

#include "odbc/link/cancel_gate.h"
#include "odbc/link/connection_handle.h"
#include "odbc/link/libpq_pipeliner.h"
#include "odbc/link/row_reader.h"
#include "odbc/link/statement_handle.h"
#include "odbc/link/statement_text.h"

#include <list>
#include <memory>

namespace forebay::odbc {

// A link whose statements run through the driver.
class OdbcLink final : public Connected<Link> {
public:
  OdbcLink(const std::string &connection_string, const Dialect &dialect, Duration timeout);

  std::unique_ptr<Statement> prepare(std::string_view sql) override;
  std::unique_ptr<Block> run(std::string_view sql) override;
  std::unique_ptr<Block> run_array(std::string_view sql, const ParameterRows &rows) override;
  bool can_pipeline() const override;
  void run_pipeline(const Pipeline &pipeline, forebay_progress &progress) override;
  std::unique_ptr<Block> catalog(int32_t function, Parameters arguments) override;
  void drop_plans() noexcept override { ++plan_generation_; }
  void note_reset() noexcept override;
  void note_kept_state() noexcept override { distrust_plans(); }
  void set_autocommit(bool on) override;
  void commit() override { end_transaction(SQL_COMMIT); }
  void rollback() override { end_transaction(SQL_ROLLBACK); }
  void cancel() noexcept override;
  void note_severed() noexcept override { gate_.note_severed(); }
  bool is_tapped() const noexcept override { return tap_.pgconn() != nullptr; }
  bool has_ended() const noexcept override { return tap_.has_ended(); }
  void close() noexcept override { connection_.close(); }
  void *lend_hdbc() override;
  void take_back_hdbc() override;
  void *begin_raw() override;
  void end_raw() override;
  void run_raw(void *hstmt, bool may_change_session, const std::function<void()> &call) override;

  // The rest is for its statements.

  const Dialect &dialect() const { return dialect_; }
  RowReader &reader() { return reader_; }
  bool is_open() const { return connection_.get() != nullptr; }
  bool autocommit() const { return autocommit_; }

  // Empty, or one handle. It moves between lists, so its address holds and giving it up cannot
  // fail.
  using Handle = std::list<StatementHandle>;
  Handle new_handle();
  Handle spare_handle();
  // For a handle that holds no plan.
  void keep_spare(Handle &handle) noexcept;
  // Freeing may wait on the server, so it is left to a later statement.
  void retire(Handle &handle) noexcept { retired_.splice(retired_.end(), handle); }

  // Before each of the user's statements.
  void admit(const StatementText &text, Stakes stakes);
  // Plans of another generation may no longer mean what their texts do.
  uint64_t plan_generation() const { return plan_generation_; }
  // Within a stretch no lock is released and the link changes no schema, so a plan that has run
  // once holds its tables as they are.
  uint64_t stretch() const { return stretch_; }

  // For trying a plan amid work. False if no transaction is open, or it has failed already.
  bool set_savepoint();
  void roll_back_to_savepoint();
  void release_savepoint();

private:
  std::unique_ptr<Block> run_in_stretch(std::string_view sql);
  template <typename Use> std::unique_ptr<Block> with_own_handle(Use use);
  void end_transaction(SQLSMALLINT how);
  void provide_stand_in();
  void distrust_plans() noexcept;
  void free_retired(Stakes stakes);

  const Dialect &dialect_;
  CancelGate gate_;
  LibpqTap tap_;
  LibpqPipeliner pipeliner_;
  RowReader reader_;
  Handle spare_;
  std::list<StatementHandle> retired_;
  uint64_t plan_generation_ = 0;
  uint64_t stretch_ = 1;
  bool meanings_changed_ = false; // may have, since the last reset
  bool autocommit_ = true;
  bool lent_ = false;
};

} // namespace forebay::odbc
