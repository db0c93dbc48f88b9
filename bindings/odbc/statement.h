#pragma once

// The calls on a statement or descriptor that are more than passed on.

#include "forward.h"

namespace forebay::driver {

Sql sql_of(std::span<const SQLCHAR> text);
Sql sql_of(std::span<const SQLWCHAR> text);
SQLRETURN prepare_sql(Statement &statement, Sql sql);
SQLRETURN execute_sql(Statement &statement, Sql sql);

template <typename Char> SQLRETURN prepare(SQLHSTMT handle, Char *text, SQLINTEGER size) {
  return prepare_sql(statement_of(handle), sql_of(text_of(text, size)));
}

template <typename Char> SQLRETURN exec_direct(SQLHSTMT handle, Char *text, SQLINTEGER size) {
  return execute_sql(statement_of(handle), sql_of(text_of(text, size)));
}

SQLRETURN execute(SQLHSTMT handle);
SQLRETURN param_data(SQLHSTMT handle, SQLPOINTER *token);
SQLRETURN more_results(SQLHSTMT handle);
SQLRETURN set_pos(SQLHSTMT handle, SQLSETPOSIROW row, SQLUSMALLINT operation, SQLUSMALLINT lock);
SQLRETURN close_cursor(SQLHSTMT handle);
SQLRETURN free_stmt(SQLHSTMT handle, SQLUSMALLINT option);
SQLRETURN cancel(SQLHSTMT handle);

// These take the driver manager's function, narrow or wide, whose types are alike.
using SetAttribute = std::function<decltype(SQLSetStmtAttr)>;
using GetAttribute = std::function<decltype(SQLGetStmtAttr)>;
SQLRETURN set_stmt_attr(const SetAttribute &inner, SQLHSTMT handle, SQLINTEGER attribute,
                        SQLPOINTER value, SQLINTEGER size);
SQLRETURN get_stmt_attr(const GetAttribute &inner, SQLHSTMT handle, SQLINTEGER attribute,
                        SQLPOINTER value, SQLINTEGER capacity, SQLINTEGER *size);
SQLRETURN set_desc_field(const std::function<decltype(SQLSetDescField)> &inner, SQLHDESC handle,
                         SQLSMALLINT record, SQLSMALLINT field, SQLPOINTER value, SQLINTEGER size);
SQLRETURN copy_desc(SQLHDESC source, SQLHDESC target);

} // namespace forebay::driver
