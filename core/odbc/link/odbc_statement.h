#pragma once

#include "odbc/link/layout.h"
#include "odbc/link/odbc_link.h"
#include "odbc/link/statement_text.h"

#include <memory>

namespace forebay::odbc {

// Runs its text direct the first time, and from a server-side plan once it is used again.
class OdbcStatement final : public Statement {
public:
  OdbcStatement(OdbcLink &link, std::string_view sql) : link_(link), text_(sql, link.dialect()) {}
  ~OdbcStatement() override;

  std::unique_ptr<Block> execute(Parameters parameters, Stakes stakes) override;
  bool has_more() const override { return cursor_ != nullptr || !gathered_.empty(); }
  std::unique_ptr<Block> fetch() override;
  void close_cursor() noexcept override;

  // For Link::run.
  std::unique_ptr<Block> run_whole();

private:
  // Each of these leaves `cursor_` at the handle that ran.
  void start(Parameters parameters, Stakes stakes);
  void start_direct(Parameters parameters);
  void start_planned(Parameters parameters);
  template <typename Undo> void start_planned_or_direct(Parameters parameters, Undo undo);
  void start_amid_work(Parameters parameters);
  void drop_plan() noexcept;

  std::unique_ptr<Block> first_block();
  std::unique_ptr<Block> next_block();
  void gather();
  Blocks read_result();
  void release_handle() noexcept;

  OdbcLink &link_;
  StatementText text_;
  Layout layout_;
  OdbcLink::Handle plan_;
  OdbcLink::Handle direct_; // held only while its cursor is open
  StatementHandle *cursor_ = nullptr;
  Blocks gathered_;
  uint64_t generation_ = 0;
  uint64_t stretch_ = 0;      // the link's, when this last ran
  uint32_t direct_runs_ = 0;  // in that stretch
  bool plan_proved_ = false;  // the plan has run in that stretch
  bool layout_fixed_ = false; // `layout_` is the plan's, and cannot change
  bool ran_as_it_is_ = false; // so a plan is likely to pay
};

} // namespace forebay::odbc
