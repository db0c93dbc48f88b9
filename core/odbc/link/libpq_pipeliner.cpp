#include "odbc/link/libpq_pipeliner.h"

#include "odbc/link/at_exit.h"
#include "odbc/link/binding.h"
#include "odbc/link/input.h"
#include "odbc/link/statement_text.h"
#include "odbc/sql/lexer.h"
#include "pool/text.h"

#include <array>
#include <cstdlib>
#include <deque>

namespace forebay::odbc {
namespace {

// Writes $1, $2 and so on for the markers.
std::string with_numbered_markers(std::string_view sql, const sql::Syntax &syntax) {
  std::string numbered;
  const char *copied = sql.data();
  size_t count = 0;
  sql::Lexer lexer(sql, syntax);
  for (sql::Token token = lexer.next(); token.kind != sql::TokenKind::end; token = lexer.next()) {
    if (token.kind != sql::TokenKind::parameter)
      continue;
    numbered.append(copied, token.text.data()).append(text(" ${} ", ++count));
    copied = token.text.data() + token.text.size();
  }
  return numbered.append(copied, sql.data() + sql.size());
}

// One message to the server, which gives one result.
struct PipelineStep {
  enum class Kind { prepare, row, deallocate, savepoint };

  Kind kind;
  std::string bytes; // the SQL, or a row's values, each followed by a NUL
  std::vector<int> lengths;
  std::vector<int> formats;
};
using PipelineSteps = std::deque<PipelineStep>;

PipelineStep step_for_row(Parameters values, const Dialect &dialect) {
  PipelineStep step{PipelineStep::Kind::row};
  step.lengths.reserve(values.size());
  step.formats.reserve(values.size());
  for (ParameterSlot slot; const forebay_value &value : values) {
    const Binding binding = slot.fill(value, dialect);
    step.lengths.push_back(static_cast<int>(slot.length));
    step.formats.push_back(binding.c_type == SQL_C_BINARY ? 1 : 0);
    if (slot.length != SQL_NULL_DATA)
      step.bytes.append(static_cast<const char *>(binding.data), slot.length).push_back('\0');
  }
  return step;
}

bool is_well_formed(Parameters values, const Dialect &dialect) {
  try {
    check_parameters(values, dialect);
    return true;
  } catch (const Error &) {
    return false;
  }
}

// Whether a marker that is a whole value means the same with the type of an earlier row. A negative
// integer does not: an oid takes it only in 32 bits.
bool may_keep_type(const forebay_value &earlier, const forebay_value &value) {
  return value.type == FOREBAY_NULL ||
         (value.type == FOREBAY_INTEGER && earlier.type == FOREBAY_INTEGER && value.integer >= 0 &&
          value.integer <= earlier.integer);
}

// All are made before any is sent, so that nothing throws while libpq is in pipeline mode.
PipelineSteps steps_for(const Pipeline &pipeline, const Dialect &dialect, const std::string &plan) {
  using Kind = PipelineStep::Kind;
  constexpr size_t kMostRows = 1000;
  constexpr size_t kMostBytes = size_t{1024} * 1024;
  PipelineSteps steps;
  StatementText statement(pipeline.sql, dialect);
  std::vector<forebay_value> types(pipeline.rows.width);
  for (size_t row = 0, bytes = 0;
       row < std::min(pipeline.rows.count, kMostRows) && bytes < kMostBytes; ++row) {
    const Parameters values = pipeline.rows.slice(row, 1).all();
    if (!is_well_formed(values, dialect))
      break;
    for (size_t marker = 0; marker < values.size(); ++marker)
      if (!pipeline.is_bare.at(marker) || !may_keep_type(types[marker], values[marker]))
        types[marker] = values[marker];
    if (pipeline.spares_transaction)
      steps.push_back({Kind::savepoint, "SAVEPOINT forebay_row"});
    if (statement.fit(types)) {
      if (row != 0 && !plan.empty())
        steps.push_back({Kind::deallocate, "DEALLOCATE " + plan});
      steps.push_back({Kind::prepare, with_numbered_markers(statement.sent(), dialect.syntax())});
      bytes += steps.back().bytes.size();
    }
    bytes += steps.emplace_back(step_for_row(values, dialect)).bytes.size();
    if (pipeline.spares_transaction)
      steps.push_back({Kind::savepoint, "RELEASE forebay_row"});
  }
  return steps;
}

// `values` has room for a row's.
bool send_step(void *pgconn, const PipelineStep &step, const std::string &plan,
               std::vector<const char *> &values) {
  const Libpq &pq = libpq();
  const char *bytes = step.bytes.c_str();
  if (step.kind == PipelineStep::Kind::prepare)
    return pq.send_prepare(pgconn, plan.c_str(), bytes, 0, nullptr) != 0;
  if (step.kind != PipelineStep::Kind::row)
    return pq.send_unprepared(pgconn, bytes, 0, nullptr, nullptr, nullptr, nullptr, 0) != 0;
  for (size_t marker = 0; const int length : step.lengths) {
    values[marker++] = length == SQL_NULL_DATA ? nullptr : bytes;
    bytes += length == SQL_NULL_DATA ? 0 : length + 1;
  }
  return pq.send_prepared(pgconn, plan.c_str(), static_cast<int>(values.size()), values.data(),
                          step.lengths.data(), step.formats.data(), 0) != 0;
}

bool is_success(const LibpqObject &result) {
  const int status = libpq().result_status(result.get());
  return status == Libpq::kCommandOk || status == Libpq::kTuplesOk;
}

struct PipelineOutcome {
  LibpqObject failure{nullptr, libpq().clear}; // the first; the server skips all that follows it
  bool has_plan = false;
  bool is_lost = true;
};

PipelineOutcome read_steps(void *pgconn, const PipelineSteps &steps, forebay_progress &progress) {
  const Libpq &pq = libpq();
  PipelineOutcome outcome;
  forebay_progress at_savepoint = progress;
  for (const PipelineStep &step : steps) {
    LibpqObject result(pq.next_result(pgconn), pq.clear);
    if (!is_success(result)) {
      // A row whose savepoint could not be released is undone with it.
      if (!outcome.failure && step.kind == PipelineStep::Kind::savepoint)
        progress = at_savepoint;
      if (!outcome.failure)
        outcome.failure = std::move(result);
    } else if (step.kind == PipelineStep::Kind::row) {
      ++progress.rows;
      if (progress.affected >= 0)
        progress.affected += std::atoll(pq.affected(result.get()));
    } else if (step.kind == PipelineStep::Kind::savepoint) {
      at_savepoint = progress;
    } else {
      outcome.has_plan = step.kind == PipelineStep::Kind::prepare;
    }
    // A null follows each step's result.
    if (pq.status(pgconn) != Libpq::kConnectionOk || LibpqObject(pq.next_result(pgconn), pq.clear))
      return outcome;
  }
  pq.clear(pq.next_result(pgconn)); // of the sync
  outcome.is_lost = pq.status(pgconn) != Libpq::kConnectionOk || pq.exit_pipeline(pgconn) == 0;
  return outcome;
}

Error loss_of(void *pgconn) {
  return {FOREBAY_DATABASE_ERROR, libpq().error_message(pgconn), "08S01"};
}

// In the words that psqlodbc has for it.
Error error_in(const LibpqObject &result) {
  const auto field = [&](char code) {
    const char *value = libpq().error_field(result.get(), code);
    return std::string(value == nullptr ? "" : value);
  };
  const std::string detail = field('D');
  return {FOREBAY_DATABASE_ERROR,
          text("{}: {}{}{};\nError while executing the query", field('S'), field('M'),
               detail.empty() ? "" : "\nDETAIL: ", detail),
          field('C'), 1};
}

} // namespace

void LibpqPipeliner::run(void *pgconn, const Dialect &dialect, const Pipeline &pipeline,
                         forebay_progress &progress) {
  const Libpq &pq = libpq();
  if (pq.transaction_status(pgconn) != Libpq::kInTransaction)
    return;
  if (!canceller_)
    canceller_ = {pq.new_canceller(pgconn), pq.free_canceller};
  // A plan with no name needs no freeing, but lasts only until another statement is sent.
  const std::string plan = pipeline.spares_transaction ? text("forebay_rows_{}", ++runs_) : "";
  const PipelineSteps steps = steps_for(pipeline, dialect, plan);
  std::vector<const char *> values(pipeline.rows.width);
  if (steps.empty() || !canceller_ || pq.enter_pipeline(pgconn) == 0)
    return;

  running_ = true;
  const AtExit stop{[&] { running_ = false; }};
  const auto send = [&](const PipelineStep &step) { return send_step(pgconn, step, plan, values); };
  PipelineOutcome outcome;
  if (std::ranges::all_of(steps, send) && pq.sync_pipeline(pgconn) != 0)
    outcome = read_steps(pgconn, steps, progress);
  if (outcome.is_lost)
    throw loss_of(pgconn);
  if (pipeline.spares_transaction) {
    // If this fails too, the transaction is aborted, and the session finds that out.
    const std::string tidying =
        text("{}{}", outcome.failure ? "ROLLBACK TO forebay_row; RELEASE forebay_row;" : "",
             outcome.has_plan ? "DEALLOCATE " + plan : "");
    LibpqObject result(pq.execute(pgconn, tidying.c_str()), pq.clear);
    if (pq.status(pgconn) != Libpq::kConnectionOk)
      throw loss_of(pgconn);
    if (!outcome.failure && !is_success(result))
      throw error_in(result);
  }
  if (outcome.failure)
    throw error_in(outcome.failure);
}

void LibpqPipeliner::cancel() const noexcept {
  if (!running_)
    return;
  std::array<char, 256> reason{};
  libpq().cancel(canceller_.get(), reason.data(), reason.size());
}

} // namespace forebay::odbc
