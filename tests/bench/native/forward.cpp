// One cheap ODBC call, again and again, on a statement that stands on its one row.

#include "odbc_handle.h"

int main(int argc, char **argv) {
  using namespace bench;
  if (argc != 3) {
    fail("arguments: SQLNumResultCols|SQLDescribeCol CONNECTION_STRING");
  }
  std::string sql = "select 1, 2";
  const Connection connection(argv[2], true);
  const Handle statement(SQL_HANDLE_STMT, connection.handle);
  statement.must(SQLExecDirect, as_text(sql), SQL_NTS);
  statement.must(SQLFetch);

  const bool describes = std::string(argv[1]) == "SQLDescribeCol";
  serve([&] {
    constexpr int kBatch = 1000;
    SQLSMALLINT number = 0;
    for (int i = 0; i < kBatch; ++i) {
      describes ? statement.must(SQLDescribeCol, 2, nullptr, 0, nullptr, &number, nullptr, nullptr,
                                 nullptr)
                : statement.must(SQLNumResultCols, &number);
    }
    if (number != (describes ? SQL_INTEGER : 2)) {
      fail("the call gave a wrong answer");
    }
    return kBatch;
  });
}
