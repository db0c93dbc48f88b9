// One cheap ODBC call, again and again, on a statement that stands on its one row.

#include "odbc_handle.h"

int main(int argc, char **argv) {
  using namespace bench;
  if (argc != 3) {
    fail("arguments: SQLNumResultCols|SQLGetData CONNECTION_STRING");
  }
  std::string connection_string = argv[2];
  std::string sql = "select 1, 2";
  const Handle environment(SQL_HANDLE_ENV, nullptr);
  environment.must(SQLSetEnvAttr, SQL_ATTR_ODBC_VERSION, as_attribute(SQL_OV_ODBC3), 0);
  const Handle connection(SQL_HANDLE_DBC, environment.handle);
  connection.must(SQLDriverConnect, nullptr, as_text(connection_string), SQL_NTS, nullptr, 0,
                  nullptr, SQL_DRIVER_NOPROMPT);
  const Handle statement(SQL_HANDLE_STMT, connection.handle);
  statement.must(SQLExecDirect, as_text(sql), SQL_NTS);
  statement.must(SQLFetch);

  const bool reads = std::string(argv[1]) == "SQLGetData";
  serve([&] {
    constexpr int kBatch = 1000;
    SQLSMALLINT number = 0;
    for (int i = 0; i < kBatch; ++i) {
      // psqlodbc lets a column of fixed size be read any number of times.
      reads ? statement.must(SQLGetData, 2, SQL_C_SSHORT, &number, 0, nullptr)
            : statement.must(SQLNumResultCols, &number);
    }
    if (number != 2) {
      fail("the call gave a wrong answer");
    }
    return kBatch;
  });
}
