#include "statement.h"

#include "manager.h"

namespace forebay::driver {
namespace {

using Stage = Statement::Stage;

constexpr SQLINTEGER kFirstOfDrivers = 1000;

SQLRETURN send_sql(Statement &statement, const Sql &sql, decltype(&SQLPrepare) narrow_function,
                   decltype(&SQLPrepareW) wide_function) {
  if (sql.utf8 && (sql.wide.empty() || statement.connection->needs_narrow_sql)) {
    return narrow_function(statement.inner, odbc_text(*sql.utf8), sql.utf8->size());
  }
  return wide_function(statement.inner, const_cast<SQLWCHAR *>(sql.wide.data()),
                       sql.wide.size() - 1);
}

// Some programs count the NUL.
std::optional<std::string_view> readable(const Sql &sql) {
  if (!sql.utf8) {
    return std::nullopt;
  }
  return std::string_view(*sql.utf8).substr(0, sql.utf8->find_last_not_of('\0') + 1);
}

void close_stray_cursor(Statement &statement) {
  if (statement.has_stray_cursor.exchange(false)) {
    MANAGER(SQLFreeStmt)(statement.inner, SQL_CLOSE);
  }
}

int32_t kind_to_close(const Statement &statement) {
  return statement.stage == Stage::ran ? FOREBAY_RAW_CONTINUE : FOREBAY_RAW_LOCAL;
}

} // namespace

Sql sql_of(std::span<const SQLCHAR> text) { return {narrow(text), {}}; }

Sql sql_of(std::span<const SQLWCHAR> text) {
  Sql sql{narrow(text), std::vector<SQLWCHAR>(text.size() + 1)};
  std::ranges::copy(text, sql.wide.begin());
  return sql;
}

SQLRETURN run(Statement &statement, std::optional<std::string_view> sql, Work work) {
  statement.running_sql = sql;
  std::optional<SQLRETURN> drivers_result;
  const SQLRETURN result =
      call(statement, FOREBAY_RAW_EXECUTE, [&] { return *(drivers_result = work()); });
  if (drivers_result) {
    statement.stage = drivers_result == SQL_NEED_DATA ? Stage::awaiting_data : Stage::ran;
  } else if (SQL_SUCCEEDED(result)) {
    statement.stage = Stage::answered;
  }
  return result;
}

SQLRETURN start(Statement &statement, std::optional<std::string_view> sql, Work work) {
  const SQLRETURN result = run(statement, sql, [&] {
    close_stray_cursor(statement);
    return work();
  });
  // The driver may have succeeded, though too late.
  if (result == SQL_ERROR && statement.own) {
    statement.has_stray_cursor = true;
  }
  return result;
}

SQLRETURN list_types(Statement &statement, Work work) {
  return call(statement, FOREBAY_RAW_PREPARE, [&] {
    close_stray_cursor(statement);
    const SQLRETURN result = work();
    if (SQL_SUCCEEDED(result)) {
      statement.stage = Stage::ran;
      pin(statement); // its rows would not move with it
    }
    return result;
  });
}

SQLRETURN prepare_sql(Statement &statement, Sql sql) {
  statement.sql = std::move(sql);
  statement.has_prepared_sql = false;
  return call(statement, FOREBAY_RAW_PREPARE, [&] {
    const auto send = [&statement](const Sql &text) {
      return send_sql(statement, text, MANAGER(SQLPrepare), MANAGER(SQLPrepareW));
    };
    close_stray_cursor(statement);
    const SQLRETURN result = send(statement.sql);
    if (SQL_SUCCEEDED(result)) {
      statement.stage = Stage::prepared;
      statement.has_prepared_sql = true;
      if (statement.is_repeatable) {
        remember(statement, [send, text = statement.sql] { return send(text); });
      }
    }
    return result;
  });
}

SQLRETURN execute_sql(Statement &statement, Sql sql) {
  statement.sql = std::move(sql);
  statement.has_prepared_sql = false;
  return start(statement, readable(statement.sql), [&] {
    return send_sql(statement, statement.sql, MANAGER(SQLExecDirect), MANAGER(SQLExecDirectW));
  });
}

SQLRETURN execute(SQLHSTMT handle) {
  Statement &statement = statement_of(handle);
  return start(statement, statement.has_prepared_sql ? readable(statement.sql) : std::nullopt,
               [&] { return MANAGER(SQLExecute)(statement.inner); });
}

SQLRETURN param_data(SQLHSTMT handle, SQLPOINTER *token) {
  Statement &statement = statement_of(handle);
  return run(statement, statement.running_sql,
             [&] { return MANAGER(SQLParamData)(statement.inner, token); });
}

SQLRETURN more_results(SQLHSTMT handle) {
  return statement_of(handle).stage == Stage::answered
             ? SQL_NO_DATA
             : pass<FOREBAY_RAW_CONTINUE>(MANAGER(SQLMoreResults), handle);
}

SQLRETURN set_pos(SQLHSTMT handle, SQLSETPOSIROW row, SQLUSMALLINT operation, SQLUSMALLINT lock) {
  return (operation == SQL_POSITION || operation == SQL_REFRESH) && lock == SQL_LOCK_NO_CHANGE
             ? pass<FOREBAY_RAW_CONTINUE>(MANAGER(SQLSetPos), handle, row, operation, lock)
             : modify_rows(MANAGER(SQLSetPos), handle, row, operation, lock);
}

SQLRETURN close_cursor(SQLHSTMT handle) {
  Statement &statement = statement_of(handle);
  return statement.stage == Stage::answered ? SQL_SUCCESS
                                            : call(statement, kind_to_close(statement), [&] {
                                                return MANAGER(SQLCloseCursor)(statement.inner);
                                              });
}

SQLRETURN free_stmt(SQLHSTMT handle, SQLUSMALLINT option) {
  Statement &statement = statement_of(handle);
  if (option != SQL_CLOSE) {
    return set_up(MANAGER(SQLFreeStmt), handle, option);
  }
  return call(statement, kind_to_close(statement),
              [&] { return MANAGER(SQLFreeStmt)(statement.inner, SQL_CLOSE); });
}

SQLRETURN cancel(SQLHSTMT handle) {
  Statement &statement = statement_of(handle);
  if (statement.is_running) {
    forebay_conn_cancel(statement.connection->conn, nullptr);
  } else if (statement.stage == Stage::awaiting_data) {
    statement.stage = Stage::ran;
    return pass<FOREBAY_RAW_CONTINUE>(MANAGER(SQLCancel), handle);
  }
  statement.has_stray_cursor = true; // unixODBC takes a cancel to close it
  return SQL_SUCCESS;
}

// The timeout is the pool's to keep. psqlodbc would leave it set in the session.
SQLRETURN set_stmt_attr(const SetAttribute &inner, SQLHSTMT handle, SQLINTEGER attribute,
                        SQLPOINTER value, SQLINTEGER size) {
  Statement &statement = statement_of(handle);
  if (attribute == SQL_ATTR_QUERY_TIMEOUT) {
    statement.timeout_seconds = reinterpret_cast<SQLULEN>(value);
    return SQL_SUCCESS;
  }
  if (attribute == SQL_ATTR_ASYNC_ENABLE && value != nullptr) {
    return fail(statement, "HYC00", "a pooled connection has no asynchronous mode");
  }
  if ((attribute == SQL_ATTR_APP_ROW_DESC || attribute == SQL_ATTR_APP_PARAM_DESC) &&
      value != nullptr) {
    const Handle &descriptor = handle_of(value);
    const auto set = [&](SQLHSTMT real) {
      return descriptor.statement != nullptr || descriptor.loan == statement.loan
                 ? inner(real, attribute, descriptor.inner, size)
                 : fail(statement, "08S01", "the descriptor was lost with its connection");
    };
    return set_up_once(set, handle);
  }
  const bool may_be_text = attribute >= kFirstOfDrivers && attribute != SQL_ATTR_METADATA_ID &&
                           (size > 0 || size == SQL_NTS);
  return may_be_text ? set_up_once(inner, handle, attribute, value, size)
                     : set_up(inner, handle, attribute, value, size);
}

SQLRETURN get_stmt_attr(const GetAttribute &inner, SQLHSTMT handle, SQLINTEGER attribute,
                        SQLPOINTER value, SQLINTEGER capacity, SQLINTEGER *size) {
  Statement &statement = statement_of(handle);
  const auto *const descriptor = std::ranges::find(kDescriptorAttributes, attribute);
  if (value != nullptr && descriptor != kDescriptorAttributes.end()) {
    // The driver manager asks once, and keeps track of those that the program sets.
    *static_cast<SQLHANDLE *>(value) =
        &statement.descriptors[descriptor - kDescriptorAttributes.begin()];
    return SQL_SUCCESS;
  }
  if (value != nullptr && attribute == SQL_ATTR_QUERY_TIMEOUT) {
    *static_cast<SQLULEN *>(value) = statement.timeout_seconds;
    return SQL_SUCCESS;
  }
  return pass<FOREBAY_RAW_LOCAL>(inner, handle, attribute, value, capacity, size);
}

SQLRETURN set_desc_field(const std::function<decltype(SQLSetDescField)> &inner, SQLHDESC handle,
                         SQLSMALLINT record, SQLSMALLINT field, SQLPOINTER value, SQLINTEGER size) {
  const bool may_be_text = field == SQL_DESC_NAME || field > SQL_DESC_ALLOC_TYPE;
  return may_be_text ? set_up_once(inner, handle, record, field, value, size)
                     : set_up(inner, handle, record, field, value, size);
}

SQLRETURN copy_desc(SQLHDESC source, SQLHDESC target) {
  Handle &from = handle_of(source);
  Handle &to = handle_of(target);
  if (from.connection != to.connection) {
    return fail(to, "HYC00", "the descriptors must belong to one connection");
  }
  // Has the source made, and its statement described.
  if (!SQL_SUCCEEDED(describe(MANAGER(SQLGetDescField), source, 0, SQL_DESC_COUNT,
                              std::array<SQLLEN, 1>().data(), 0, nullptr))) {
    return fail(to, "HY007", "the source descriptor cannot be read");
  }
  return set_up_once([&](SQLHDESC real) { return MANAGER(SQLCopyDesc)(from.inner, real); }, target);
}

} // namespace forebay::driver
