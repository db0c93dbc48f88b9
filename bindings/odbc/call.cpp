#include "call.h"

#include "manager.h"

#include <memory>

namespace forebay::driver {
namespace {

constexpr size_t kMostSteps = 65'536;

struct Attempt {
  Handle &handle;
  int32_t kind;
  Work work;
  SQLRETURN result = SQL_SUCCESS;
  bool is_gone = false; // with an earlier connection
};

SQLRETURN make_inner(Handle &handle, const forebay_loan &loan, Handle &reporter) {
  Statement *const statement = handle.statement;
  if (handle.loan != 0 && (statement == nullptr || !statement->is_repeatable)) {
    return fail(reporter, "08S01",
                "the connection was lost and replaced, and this handle could not be set up again; "
                "nothing has run, so free it and allocate another");
  }
  if (!SQL_SUCCEEDED(MANAGER(SQLAllocHandle)(handle.type, loan.hdbc, &handle.inner))) {
    return fail(reporter, "HY001", "the database's driver could not allocate a handle");
  }
  handle.loan = loan.number;
  if (statement == nullptr) {
    return SQL_SUCCESS;
  }
  for (size_t index = 0; index < kDescriptorAttributes.size(); ++index) {
    SQLHANDLE &descriptor = statement->descriptors[index].inner = nullptr;
    MANAGER(SQLGetStmtAttr)(handle.inner, kDescriptorAttributes[index], &descriptor, 0, nullptr);
  }
  for (const auto &step : statement->set_up) {
    if (!SQL_SUCCEEDED(step())) {
      return SQL_ERROR;
    }
  }
  return SQL_SUCCESS;
}

SQLRETURN attach_handle(Attempt &attempt, const forebay_loan &loan, void *&hstmt) {
  Handle &handle = attempt.handle;
  handle.connection->needs_narrow_sql = (loan.flags & FOREBAY_LOAN_NARROW_SQL) != 0;
  if (handle.type == SQL_HANDLE_DBC) {
    handle.inner = loan.hdbc;
    return SQL_SUCCESS;
  }
  Statement *const statement = handle.statement;
  Handle &owner = statement != nullptr ? *statement : handle;
  // A handle that is being freed must not be cancelled.
  if (attempt.kind == FOREBAY_RAW_FREE) {
    attempt.is_gone = owner.loan != loan.number;
    return SQL_SUCCESS;
  }
  const SQLRETURN result =
      owner.loan == loan.number ? SQL_SUCCESS : make_inner(owner, loan, handle);
  if (statement != nullptr && statement->loan == loan.number) {
    hstmt = statement->inner;
    statement->is_running.store(attempt.kind != FOREBAY_RAW_LOCAL, std::memory_order_relaxed);
    if (statement->is_repeatable && (loan.flags & FOREBAY_LOAN_MAY_CHANGE) == 0) {
      pin(*statement);
    }
  }
  return result;
}

// No exception may cross the C ABI.
template <typename Step> int32_t as_callback(void *context, Step step) noexcept {
  auto &attempt = *static_cast<Attempt *>(context);
  try {
    return attempt.result = step(attempt);
  } catch (const std::bad_alloc &) {
    attempt.handle.own = {"HY001", "out of memory"};
    return attempt.result = SQL_ERROR;
  }
}

int32_t attach_callback(void *context, const forebay_loan *loan, void **hstmt) {
  return as_callback(context, [&](Attempt &each) { return attach_handle(each, *loan, *hstmt); });
}

int32_t run_callback(void *context) {
  return as_callback(context,
                     [](Attempt &each) { return each.is_gone ? SQL_SUCCESS : each.work(); });
}

} // namespace

SQLRETURN call(Handle &handle, int32_t kind, Work work) {
  Statement *const statement = handle.statement;
  Attempt attempt{handle, kind, work};
  forebay_raw_call raw{.struct_size = sizeof raw,
                       .kind = kind,
                       .timeout_ms = statement != nullptr
                                         ? timeout_ms_of(statement->timeout_seconds)
                                         : handle.connection->timeout_ms,
                       .context = &attempt,
                       .attach = attach_callback,
                       .run = run_callback};
  if (kind == FOREBAY_RAW_EXECUTE && statement != nullptr && statement->running_sql) {
    raw.sql = statement->running_sql->data();
    raw.sql_size = statement->running_sql->size();
  }
  handle.own.reset();
  forebay_error *error = nullptr;
  const int32_t status = forebay_conn_raw(handle.connection->conn, &raw, &error);
  if (statement != nullptr) {
    statement->is_running.store(false, std::memory_order_relaxed);
  }
  if (status == FOREBAY_OK) {
    return attempt.result;
  }
  if (status != FOREBAY_DATABASE_ERROR || attempt.result != SQL_ERROR) {
    return fail(handle, error);
  }
  forebay_error_free(error); // the real handle has the records, whole
  return SQL_ERROR;
}

void remember(Statement &statement, std::function<SQLRETURN()> step) {
  if (statement.set_up.size() == kMostSteps) {
    pin(statement);
  }
  if (statement.is_repeatable) {
    statement.set_up.push_back(std::move(step));
  }
}

void pin(Statement &statement) {
  statement.is_repeatable = false;
  statement.set_up = {};
}

SQLRETURN fail(Handle &handle, const char *sqlstate, std::string_view message, SQLINTEGER native) {
  handle.own = {sqlstate, std::string("[Forebay]").append(message), native};
  return SQL_ERROR;
}

SQLRETURN fail(Handle &handle, forebay_error *error) {
  const std::unique_ptr<forebay_error, decltype(&forebay_error_free)> owned(error,
                                                                            forebay_error_free);
  return fail(handle, forebay_error_sqlstate(error), forebay_error_message(error),
              forebay_error_native(error));
}

int64_t timeout_ms_of(SQLULEN seconds) {
  constexpr SQLULEN kLongest = std::numeric_limits<int32_t>::max();
  return seconds == 0 ? int64_t{FOREBAY_POOL_DEFAULT}
                      : static_cast<int64_t>(std::min(seconds, kLongest)) * 1000;
}

} // namespace forebay::driver
