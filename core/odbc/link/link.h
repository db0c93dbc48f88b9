#pragma once

#include "odbc/link/block.h"
#include "pool/time.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace forebay::odbc {

struct Dialect;
class SqliteLink;

using Parameters = std::span<const forebay_value>;

struct ParameterRows {
  const forebay_value &at(size_t row, size_t marker) const { return values[row * width + marker]; }
  Parameters all() const { return {values, count * width}; }
  ParameterRows slice(size_t first, size_t rows) const {
    return {values + first * width, rows, width};
  }

  const forebay_value *values;
  size_t count;
  size_t width;
};

// One write, for each of many rows in turn, with no wait between them.
struct Pipeline {
  std::string_view sql;
  // For each marker: true if it is only stored or compared, so that a NULL may have any type.
  const std::vector<bool> &is_bare;
  ParameterRows rows;
  bool spares_transaction; // a row that fails is undone alone
};

// What the connection would lose if a statement failed and took the transaction with it.
//
// A server-side plan goes stale when the schema changes, and on PostgreSQL that error aborts the
// transaction. The caller never sees it. With `none`, the link rolls back and runs the statement
// again. With `work`, it uses no plan that could be stale, other than under a savepoint.
enum class Stakes {
  none, // autocommit with no BEGIN, or nothing has run since the last commit or rollback
  work  // anything else, and when in doubt
};

// One SQL text on one link, for one list of parameter types. Its link must outlive it.
//
// Errors: FOREBAY_DATABASE_ERROR has the driver's SQLSTATE, native code and words, for the session
// to classify. FOREBAY_INVALID_ARGUMENT and FOREBAY_LIMIT_EXCEEDED mean that nothing ran.
// FOREBAY_DATA_ERROR is about a parameter, and nothing ran, or about a value in the result, and the
// statement has run. Any error closes the cursor.
class Statement {
public:
  Statement() = default;
  Statement(const Statement &) = delete;
  Statement &operator=(const Statement &) = delete;
  // Never waits on the server: a later `execute` on the link frees the plan.
  virtual ~Statement() = default;

  // Gives the first block, never null. The session fills in its `more`.
  virtual std::unique_ptr<Block> execute(Parameters parameters, Stakes stakes) = 0;
  virtual bool has_more() const = 0;
  virtual std::unique_ptr<Block> fetch() = 0;
  // Local on the drivers that we have a dialect for, which hold the whole result.
  virtual void close_cursor() noexcept = 0;
};

// An open connection, with no policy: it runs what it is told to. One thread at a time has it, but
// for `cancel`. A forked child must never touch or destroy one that it inherited, and need do
// nothing else: SQLite's record of the parent's locks is set aside by a fork handler.
class Link {
public:
  // Connects in autocommit mode. `connection_string` goes to the driver as it is, so it must hold
  // the dialect's keywords. Throws the driver's error, or FOREBAY_DRIVER_MISSING.
  static std::unique_ptr<Link> open(const std::string &connection_string, const Dialect &dialect,
                                    Duration timeout);
  Link() = default;
  Link(const Link &) = delete;
  Link &operator=(const Link &) = delete;
  virtual ~Link() = default; // never blocks; call `close` first

  // Reaches no server before the first `execute`.
  virtual std::unique_ptr<Statement> prepare(std::string_view sql) = 0;
  // Runs a text that has no parameters, unprepared, and gives all the rows of its first result
  // that has columns. A failure in any of its statements is thrown. Opens no transaction on SQLite.
  virtual std::unique_ptr<Block> run(std::string_view sql) = 0;
  // Runs a write that gives no rows, with an array of parameters, in an open transaction. A
  // marker's values must be of one type and cast, or NULL. After a failure, any of the rows may
  // have run.
  virtual std::unique_ptr<Block> run_array(std::string_view sql, const ParameterRows &rows) = 0;
  virtual bool can_pipeline() const { return false; }
  // Runs some of the first rows, perhaps none, in an open transaction, and adds them to `progress`,
  // whether or not it throws. It stops short of a row that is not well formed. To spare the
  // transaction, the link's last statement must be a write: after a read, psqlodbc keeps its old
  // savepoint, and a later failure would undo these rows too.
  virtual void run_pipeline(const Pipeline & /*pipeline*/, forebay_progress & /*progress*/) {}
  // As forebay_catalog.
  virtual std::unique_ptr<Block> catalog(int32_t function, Parameters arguments) = 0;
  // Makes every statement prepare afresh, for after `run` has changed what names mean, as USE does
  // on MariaDB. What goes through `prepare` or the lent handle needs no such call.
  virtual void drop_plans() noexcept = 0;
  // After a full reset, which undoes any change to what the texts of plans mean.
  virtual void note_reset() noexcept = 0;
  // Between transactions, when the session keeps what its statements may have changed.
  virtual void note_kept_state() noexcept = 0;

  // Free if it changes nothing. End the transaction first: drivers hide a commit that fails here.
  virtual void set_autocommit(bool on) = 0;
  // SQLEndTran, with the faults of the driver's. On SQLite they are truthful in either mode.
  virtual void commit() = 0;
  virtual void rollback() = 0;

  // From another thread, until `close` starts: stops the call that is running, and no later one.
  // May block, but not on SQLite.
  virtual void cancel() noexcept = 0;
  // From any thread, just before the socket is shut down because a cancel has not worked.
  virtual void note_severed() noexcept {}
  // True if it reaches the driver's own PGconn.
  virtual bool is_tapped() const noexcept { return false; }
  // True if the driver is known to have given the connection up, whatever its error said.
  virtual bool has_ended() const noexcept { return false; }
  // Disconnects, which drops uncommitted work. May block. Statements may be destroyed afterwards.
  virtual void close() noexcept = 0;

  // The SQLHDBC, for a borrower. It shares the link's transaction and autocommit mode.
  virtual void *lend_hdbc() = 0;
  // When that borrow ends: learns the autocommit mode that the borrower left, and commits nothing.
  // Then roll back, and set the mode that you want.
  virtual void take_back_hdbc() = 0;

  // The SQLHDBC, for a borrower who makes each call that may block through `run_raw`, and leaves
  // transactions and their mode to the link. `end_raw` comes after that borrow's rollback.
  virtual void *begin_raw() = 0;
  virtual void end_raw() = 0;
  // Lets `cancel` stop `call`, which is on `hstmt` unless that is null.
  virtual void run_raw(void *hstmt, bool may_change_session, const std::function<void()> &call) = 0;

  // SQLGetInfo, and connection attributes other than autocommit.
  virtual std::string info_text(uint16_t type) = 0;
  virtual uint32_t info_number(uint16_t type) = 0;
  virtual uint32_t attribute(int32_t name) = 0;
  virtual void set_attribute(int32_t name, uint32_t value) = 0;
  virtual void set_text_attribute(int32_t name, const std::string &value) = 0;

  // Only SQLite can do these. True, once, after it has compiled a call to a function that the
  // dialect does not list, also in a view or trigger.
  virtual bool take_unknown_call() noexcept { return false; }
  // Makes changes() and total_changes() give 0, and forgets any such call.
  virtual void forget_use() noexcept {}

  // Null unless the dialect is SQLite's.
  virtual SqliteLink *sqlite() { return nullptr; }
};

// What only SQLite can tell or do. In its errors, SQLite's primary result
// code is the native code.
class SqliteLink : public Link {
public:
  // When, with autocommit off, the link opens a transaction. A transaction that has read cannot
  // wait for the write lock, so writers take that lock as they begin.
  enum class Begin {
    at_first_write,     // the default; earlier reads each see what is committed
    at_first_statement, // serializable: takes the write lock even to read
    for_reading         // a snapshot from the first statement, for a connection that cannot write
  };
  virtual void set_begin(Begin begin) = 0;

  // SQLite's own word. An error may end the transaction, so ask before and after.
  virtual bool in_transaction() const = 0;
  // True if the main database is in memory or temporary, and so ends with the connection.
  virtual bool transient() const = 0;
  // True if the main database's file has been deleted, renamed or replaced since it was opened.
  virtual bool has_moved() const = 0;
  // Makes last_insert_rowid() give 0.
  virtual void clear_last_insert_id() = 0;

  SqliteLink *sqlite() final { return this; }
};

} // namespace forebay::odbc
