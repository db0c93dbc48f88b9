#pragma once

// Every use of a real handle goes through the pool, which keeps the promises.

#include "handles.h"

namespace forebay::driver {

// A callable that is only borrowed.
class Work {
public:
  template <typename Callable>
  Work(const Callable &callable)
      : callable_(&callable), invoke_([](const void *borrowed) -> SQLRETURN {
          return (*static_cast<const Callable *>(borrowed))();
        }) {}

  SQLRETURN operator()() const { return invoke_(callable_); }

private:
  const void *callable_;
  SQLRETURN (*invoke_)(const void *);
};

// Runs `work` with `handle.inner` ready. `kind` is one of the FOREBAY_RAW_ constants.
SQLRETURN call(Handle &handle, int32_t kind, Work work);

// Within `work`: has `step` done again if the statement must move to another connection.
void remember(Statement &statement, std::function<SQLRETURN()> step);
// For what cannot be done again.
void pin(Statement &statement);

// Each gives the handle a diagnostic record of our own, and SQL_ERROR.
SQLRETURN fail(Handle &handle, const char *sqlstate, std::string_view message,
               SQLINTEGER native = 0);
SQLRETURN fail(Handle &handle, forebay_error *error); // which it frees

// Calls a function of forebay.h on the handle's borrow.
template <typename Function, typename... Arguments>
SQLRETURN on_borrow(Connection &connection, Function function, Arguments... arguments) {
  forebay_error *error = nullptr;
  return function(connection.conn, arguments..., &error) == FOREBAY_OK ? SQL_SUCCESS
                                                                       : fail(connection, error);
}

// In ODBC, 0 means none, which leaves it to the pool.
int64_t timeout_ms_of(SQLULEN seconds);

} // namespace forebay::driver
