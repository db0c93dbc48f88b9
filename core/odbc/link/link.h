#pragma once

#include "odbc/link/block.h"
#include "pool/adapter.h"

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace forebay::odbc {

// How one driver's statements and values must be handled. A vendor profile fills it in.
struct Dialect {
  bool native_sqlite = false; // run statements on the driver's own sqlite3 handle
};

// One SQL text on one link, for one list of parameter types. Errors are FOREBAY_DATABASE_ERROR with
// the driver's SQLSTATE, native code and words, which the session then classifies.
class Statement {
public:
  virtual ~Statement() = default; // may wait on the server

  // Gives the first block. The session fills in its `more`.
  virtual std::unique_ptr<Block> execute(std::span<const forebay_value> parameters) = 0;
  virtual bool has_more() const = 0;
  virtual std::unique_ptr<Block> fetch() = 0;
  virtual void close_cursor() = 0;
};

// An open connection, with no policy: it runs what it is told to.
class Link {
public:
  // Connects in autocommit mode. Throws the driver's error, or FOREBAY_DRIVER_MISSING.
  static std::unique_ptr<Link> open(const std::string &connection_string, const Dialect &dialect,
                                    Duration timeout);
  virtual ~Link() = default; // never blocks; call `close` first

  // Reaches no server before the first `execute`.
  virtual std::unique_ptr<Statement> prepare(std::string_view sql) = 0;
  // Runs one of our own texts, unprepared, and gives all its rows.
  virtual std::unique_ptr<Block> run(std::string_view sql) = 0;
  virtual void set_autocommit(bool on) = 0;
  virtual void commit() = 0;
  virtual void rollback() = 0;
  // From another thread: stops whichever of its statements is running. May block.
  virtual void cancel() = 0;
  virtual void close() = 0;
  virtual void *hdbc() = 0;
};

} // namespace forebay::odbc
