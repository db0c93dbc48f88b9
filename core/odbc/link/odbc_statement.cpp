#include "odbc/link/odbc_statement.h"

#include "odbc/link/input.h"

#include <utility>

namespace forebay::odbc {
namespace {

// Closes the cursor if an exception passes.
template <typename Step> auto closing_on_error(Statement &statement, Step step) {
  try {
    return step();
  } catch (...) {
    statement.close_cursor();
    throw;
  }
}

} // namespace

OdbcStatement::~OdbcStatement() {
  release_handle();
  link_.retire(plan_);
}

std::unique_ptr<Block> OdbcStatement::execute(Parameters parameters, Stakes stakes) {
  close_cursor();
  check_parameters(parameters, link_.dialect());
  const bool text_changed = text_.fit(parameters);
  link_.admit(text_, stakes);
  if (std::exchange(generation_, link_.plan_generation()) != link_.plan_generation() ||
      text_changed)
    drop_plan();
  return closing_on_error(*this, [&] {
    start(parameters, stakes);
    ran_as_it_is_ = true;
    return first_block();
  });
}

std::unique_ptr<Block> OdbcStatement::run_whole() {
  text_.fit({});
  return closing_on_error(*this, [&] {
    start_direct({});
    gather();
    return first_with_columns(join_blocks(gathered_));
  });
}

void OdbcStatement::start(Parameters parameters, Stakes stakes) {
  const bool aborts = link_.dialect().error_aborts_transaction;
  if (std::exchange(stretch_, link_.stretch()) != link_.stretch()) {
    direct_runs_ = 0;
    plan_proved_ = false;
  }
  if (!text_.plannable || !ran_as_it_is_)
    return start_direct(parameters);
  if (aborts && stakes == Stakes::work)
    return start_amid_work(parameters);
  start_planned_or_direct(parameters, [&] {
    if (aborts && !link_.autocommit())
      link_.rollback();
  });
}

void OdbcStatement::start_direct(Parameters parameters) {
  direct_ = link_.spare_handle();
  cursor_ = &direct_.front();
  layout_fixed_ = false;
  ++direct_runs_;
  cursor_->bind(parameters);
  cursor_->execute_direct(text_.sent());
}

void OdbcStatement::start_planned(Parameters parameters) {
  const bool fresh = plan_.empty();
  if (fresh)
    plan_ = link_.new_handle();
  cursor_ = &plan_.front();
  try {
    if (fresh)
      cursor_->prepare(text_.sent());
    if (fresh && text_.is_write && link_.dialect().plan_infers_types)
      text_.plannable = cursor_->keeps_text(parameters);
    if (text_.plannable) {
      cursor_->bind(parameters);
      cursor_->execute();
      plan_proved_ = true;
      return;
    }
  } catch (const Error &error) {
    const auto blames_plan = link_.dialect().blames_plan;
    const bool jammed = link_.dialect().error_amid_rows_jams_plan && !text_.is_silent_write;
    release_handle();
    // With no hook, any error may mean a stale plan.
    if (fresh || jammed || blames_plan == nullptr || blames_plan(error))
      drop_plan();
    throw;
  }
  release_handle();
  drop_plan();
  start_direct(parameters);
}

// `undo` makes the connection usable after a plan has failed.
template <typename Undo>
void OdbcStatement::start_planned_or_direct(Parameters parameters, Undo undo) {
  try {
    return start_planned(parameters);
  } catch (const Error &error) {
    const auto blames_plan = link_.dialect().blames_plan;
    if (blames_plan == nullptr || !blames_plan(error))
      throw;
  }
  undo();
  start_direct(parameters);
}

// A plan that failed now would take the transaction's work with it.
void OdbcStatement::start_amid_work(Parameters parameters) {
  constexpr uint32_t kRunsWorthASavepoint = 8;
  if (plan_proved_)
    return start_planned(parameters);
  if (direct_runs_ < kRunsWorthASavepoint || !link_.set_savepoint())
    return start_direct(parameters);
  start_planned_or_direct(parameters, [&] { link_.roll_back_to_savepoint(); });
  link_.release_savepoint();
}

void OdbcStatement::drop_plan() noexcept {
  link_.retire(plan_);
  direct_runs_ = 0;
  plan_proved_ = layout_fixed_ = ran_as_it_is_ = false;
}

std::unique_ptr<Block> OdbcStatement::first_block() {
  if (cursor_->spoiled() && text_.is_silent_write) {
    release_handle();
    return link_.reader().no_rows(-1);
  }
  if (text_.is_read) {
    cursor_->refuse_if_spoiled();
    if (!layout_fixed_)
      layout_.refresh(*cursor_, link_.dialect());
    layout_fixed_ = direct_.empty() && link_.dialect().plan_fixes_columns;
    if (layout_.shape) {
      link_.reader().bind(*cursor_, layout_);
      std::vector<Diagnostic> messages = cursor_->take_messages();
      std::unique_ptr<Block> block = next_block();
      block->set_messages(std::move(messages));
      if (cursor_ != nullptr)
        block->total_rows = link_.dialect().holds_whole_result ? cursor_->affected() : -1;
      return block;
    }
  }
  gather();
  return pop_block(gathered_);
}

std::unique_ptr<Block> OdbcStatement::next_block() {
  RowReader::Rows rows = link_.reader().read(*cursor_, layout_, -1);
  if (rows.last)
    release_handle();
  return std::move(rows.block);
}

// Reads every result now, so that an error in any of them surfaces.
void OdbcStatement::gather() {
  cursor_->refuse_if_spoiled();
  gathered_ = read_result();
  Blocks following;
  while (!text_.is_read && !(text_.is_write && link_.dialect().holds_whole_result) &&
         cursor_->next_result()) {
    Blocks blocks = read_result();
    following.push_back(join_blocks(blocks));
  }
  cursor_->tapped.expect_all_taken();
  release_handle();
  gathered_.front()->set_following(std::move(following));
}

Blocks OdbcStatement::read_result() {
  Blocks blocks;
  if (cursor_->matched_nothing()) {
    blocks.push_back(BlockBuilder().finish(unmatched_shape(*cursor_), 0));
  } else {
    layout_.refresh(*cursor_, link_.dialect());
    const int64_t affected = layout_.shape && !text_.is_write ? -1 : cursor_->affected();
    blocks = link_.reader().read_all(*cursor_, layout_, affected);
  }
  blocks.front()->set_messages(cursor_->take_messages());
  return blocks;
}

std::unique_ptr<Block> OdbcStatement::fetch() {
  if (!gathered_.empty())
    return pop_block(gathered_);
  if (cursor_ == nullptr)
    return link_.reader().no_rows(-1);
  return closing_on_error(*this, [&] { return next_block(); });
}

void OdbcStatement::close_cursor() noexcept {
  gathered_.clear();
  release_handle();
}

void OdbcStatement::release_handle() noexcept {
  StatementHandle *handle = std::exchange(cursor_, nullptr);
  if (handle == nullptr)
    return;
  if (link_.is_open())
    handle->close_cursor();
  if (!direct_.empty())
    link_.keep_spare(direct_);
  else if (handle->spoiled())
    drop_plan();
}

} // namespace forebay::odbc
