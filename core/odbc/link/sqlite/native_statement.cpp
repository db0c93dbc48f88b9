#include "odbc/link/sqlite/native_statement.h"

#include "odbc/link/at_exit.h"
#include "odbc/link/dialect.h"
#include "odbc/link/input.h"
#include "odbc/link/sqlite/values.h"
#include "odbc/sql/lexer.h"

#include <algorithm>
#include <initializer_list>

namespace forebay::odbc::sqlite {
namespace {

sql::Token verb_of(std::string_view sql, const Dialect &dialect) {
  sql::Lexer lexer(sql, dialect.syntax());
  sql::Token token = lexer.next();
  while (token.is(";"))
    token = lexer.next();
  return token;
}

bool is_any(const sql::Token &token, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return token.is(word); });
}

} // namespace

NativeStatement::NativeStatement(NativeLink &link, std::string_view sql) : link_(link) {
  check_sql(sql);
  sql_ = sql;
}

std::unique_ptr<Block> NativeStatement::execute(Parameters parameters, Stakes /*stakes*/) {
  close_cursor();
  check_parameters(parameters, link_.dialect());
  const NativeLink::Call call(link_);
  Blocks later;
  std::unique_ptr<Block> first =
      kept_.compiled ? run_step(kept_, parameters, true, later) : run_text(parameters, true, later);
  later_.swap(later);
  return first;
}

std::unique_ptr<Block> NativeStatement::run_whole() {
  const NativeLink::Call call(link_);
  Blocks blocks;
  std::unique_ptr<Block> first = run_text({}, false, blocks);
  blocks.push_front(std::move(first));
  return first_with_columns(join_blocks(blocks));
}

std::unique_ptr<Block> NativeStatement::fetch() {
  return has_more() ? pop_block(later_) : link_.builder().no_rows(-1);
}

// Compiles and runs each statement in turn. Gives the first result, which holds the others.
std::unique_ptr<Block> NativeStatement::run_text(Parameters parameters, bool provides,
                                                 Blocks &later) {
  const char *const end = sql_.data() + sql_.size();
  std::unique_ptr<Block> result;
  Blocks following;
  for (const char *rest = sql_.c_str();;) {
    const sql::Token verb = verb_of({rest, end}, link_.dialect());
    if (verb.kind == sql::TokenKind::end)
      break;
    const bool sets_lock_wait =
        verb.is("pragma") && sql::normalise({rest, end}).find("busy_timeout") != std::string::npos;
    if (sets_lock_wait)
      link_.interrupter().lend_lock_wait();
    const AtExit restore{[&] {
      if (sets_lock_wait)
        link_.interrupter().take_back_lock_wait();
    }};

    Step step = compile(rest, verb);
    if (!step.compiled)
      break;
    const bool alone = !result && verb_of({rest, end}, link_.dialect()).kind == sql::TokenKind::end;
    if (!alone && !parameters.empty())
      throw Error(FOREBAY_INVALID_ARGUMENT,
                  "on SQLite, a text with parameters must be one statement; run them one by one");
    // A pragma acts as it is compiled, and the others may be compiled to be ignored.
    if (alone && !is_any(verb, {"pragma", "explain", "begin", "commit", "end", "rollback"})) {
      kept_ = std::move(step);
      return run_step(kept_, parameters, provides, later);
    }
    if (result) {
      Blocks blocks;
      blocks.push_front(run_step(step, parameters, provides, blocks));
      following.push_back(join_blocks(blocks));
    } else {
      result = run_step(step, parameters, provides, later);
    }
  }
  if (result) {
    result->set_following(std::move(following));
    return result;
  }
  if (!parameters.empty())
    refuse_parameter_count(0, parameters.size());
  return link_.builder().no_rows(-1);
}

NativeStatement::Step NativeStatement::compile(const char *&sql, const sql::Token &verb) {
  const sqlite3_api_routines &api = *link_.native().api;
  Step step{link_.compile(sql)};
  const bool writes = api.stmt_readonly(step.compiled.get()) == 0;
  if (is_any(verb, {"begin", "pragma", "explain", "vacuum", "attach", "detach"}))
    step.need = Need::nothing;
  else if (is_any(verb, {"commit", "end", "rollback"}))
    step.need = Need::transaction;
  else // an outermost savepoint would commit when released
    step.need = writes || verb.is("savepoint") ? Need::writing : Need::reading;
  step.counts_changes = writes && is_any(verb, {"insert", "replace", "update", "delete", "with"});
  step.markers = api.bind_parameter_count(step.compiled.get());
  return step;
}

// Valid after a step, which recompiles the statement if the schema has changed.
const std::shared_ptr<const Shape> &NativeStatement::shape_of(Step &step) const {
  const Native &native = link_.native();
  const int recompiled =
      native.api->stmt_status(step.compiled.get(), SQLITE_STMTSTATUS_REPREPARE, 0);
  if (recompiled != step.described_at) {
    step.shape = describe(native, step.compiled.get());
    step.described_at = recompiled;
  }
  return step.shape;
}

std::unique_ptr<Block> NativeStatement::run_step(Step &step, Parameters parameters, bool provides,
                                                 Blocks &later) {
  const Native &native = link_.native();
  sqlite3_stmt *statement = step.compiled.get();
  if (parameters.size() != step.markers)
    refuse_parameter_count(step.markers, parameters.size());
  if (provides)
    link_.provide(step.need);
  for (int number = 0; const forebay_value &parameter : parameters)
    if (bind(native, statement, ++number, parameter) != SQLITE_OK)
      link_.fail();

  const AtExit reset{[&] { native.api->reset(statement); }};
  BlockBuilder &builder = link_.builder();
  builder.clear();
  int code = native.api->step(statement);
  if (code != SQLITE_ROW && code != SQLITE_DONE)
    link_.fail();
  const std::shared_ptr<const Shape> &shape = shape_of(step);
  for (; code == SQLITE_ROW; code = native.api->step(statement)) {
    if (builder.full())
      later.push_back(builder.finish(shape, -1));
    if (shape) // PRAGMA incremental_vacuum gives rows of no columns
      add_row(native, statement, *shape, builder);
  }
  if (code != SQLITE_DONE)
    link_.fail();

  const int64_t affected = step.counts_changes ? native.api->changes(native.db) : -1;
  std::unique_ptr<Block> block = builder.finish(shape, affected);
  builder.trim();
  if (later.empty())
    return block;
  later.push_back(std::move(block));
  later.front()->affected = affected;
  count_rows(later);
  return pop_block(later);
}

} // namespace forebay::odbc::sqlite
