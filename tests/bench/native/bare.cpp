// The floor: one connection and no pool, with the statement prepared and all buffers bound once.

#include "odbc_handle.h"
#include "request.h"

#include <algorithm>
#include <array>

namespace bench {
namespace {

constexpr uint64_t kBlockRows = 256;
constexpr SQLLEN kTextWidth = 64;

struct Column {
  std::vector<char> values;
  std::array<SQLLEN, kBlockRows> lengths{};
};

std::pair<SQLSMALLINT, SQLLEN> c_type_and_width(SQLSMALLINT sql_type) {
  switch (sql_type) {
  case SQL_INTEGER:
  case SQL_BIGINT:
    return {SQL_C_SBIGINT, sizeof(SQLBIGINT)};
  case SQL_FLOAT:
  case SQL_DOUBLE:
    return {SQL_C_DOUBLE, sizeof(SQLDOUBLE)};
  case SQL_TYPE_TIMESTAMP:
    return {SQL_C_TYPE_TIMESTAMP, sizeof(SQL_TIMESTAMP_STRUCT)};
  default:
    return {SQL_C_CHAR, kTextWidth};
  }
}

std::vector<Column> bind_columns(const Handle &statement) {
  SQLSMALLINT count = 0;
  statement.must(SQLNumResultCols, &count);
  std::vector<Column> columns(count);
  SQLUSMALLINT number = 0;
  for (Column &column : columns) {
    SQLSMALLINT sql_type = 0;
    statement.must(SQLDescribeCol, ++number, nullptr, 0, nullptr, &sql_type, nullptr, nullptr,
                   nullptr);
    const auto [c_type, width] = c_type_and_width(sql_type);
    column.values.resize(kBlockRows * width);
    statement.must(SQLBindCol, number, c_type, column.values.data(), width, column.lengths.data());
  }
  return columns;
}

void serve_requests(Request request) {
  const Connection connection(request.connection_string, request.autocommit);
  const Handle statement(SQL_HANDLE_STMT, connection.handle);
  statement.must(SQLPrepare, as_text(request.sql), SQL_NTS);
  statement.must(SQLBindParameter, 1, SQL_PARAM_INPUT, SQL_C_SBIGINT, SQL_BIGINT, 0, 0,
                 &request.parameter, 0, nullptr);
  SQLULEN fetched = 0;
  statement.must(SQLSetStmtAttr, SQL_ATTR_ROW_ARRAY_SIZE,
                 as_attribute(std::min(request.rows, kBlockRows)), 0);
  statement.must(SQLSetStmtAttr, SQL_ATTR_ROWS_FETCHED_PTR, &fetched, 0);
  statement.must(SQLExecute);
  const std::vector<Column> columns = bind_columns(statement);
  statement.must(SQLFreeStmt, SQL_CLOSE);

  serve([&] {
    statement.must(SQLExecute);
    uint64_t rows = 0;
    while (SQL_SUCCEEDED(SQLFetch(statement.handle))) {
      rows += fetched;
    }
    request.check_rows(rows);
    statement.must(SQLFreeStmt, SQL_CLOSE);
    if (!request.autocommit) {
      connection.check(SQLEndTran(SQL_HANDLE_DBC, connection.handle,
                                  request.commit ? SQL_COMMIT : SQL_ROLLBACK));
    }
    return 1;
  });
}

} // namespace
} // namespace bench

int main(int argc, char **argv) { bench::serve_requests({argc, argv}); }
