// Borrows, runs a query, fetches its rows and returns, through the shared library.

#include "abi.h"
#include "request.h"

namespace bench {
namespace {

uint64_t fetch_all(forebay_conn conn, const Request &request) {
  const forebay_value parameter{.type = FOREBAY_INTEGER, .integer = request.parameter};
  forebay_result *block = nullptr;
  must(forebay_execute, conn, request.sql.data(), request.sql.size(), &parameter, 1,
       FOREBAY_POOL_DEFAULT, &block);
  for (uint64_t rows = 0;;) {
    rows += block->row_count;
    const forebay_cursor more = block->more;
    forebay_result_free(block);
    if (more == 0) {
      return rows;
    }
    must(forebay_fetch, conn, more, &block);
  }
}

int request_in_scope(forebay_pool pool, const Request &request) {
  const forebay_txn scope = begin_scope();
  const forebay_conn conn = borrow_in(scope, pool);
  request.check_rows(fetch_all(conn, request));
  must(forebay_release, conn);
  must(forebay_txn_commit, scope);
  return 1;
}

} // namespace
} // namespace bench

int main(int argc, char **argv) {
  using namespace bench;
  const Request request(argc, argv);
  const forebay_pool pool = open_full(request.connection_string, 1, request.autocommit);
  serve([&] {
    if (request.scope) {
      return request_in_scope(pool, request);
    }
    forebay_conn conn = 0;
    must(forebay_acquire, pool, nullptr, &conn);
    request.check_rows(fetch_all(conn, request));
    if (request.commit) {
      must(forebay_commit, conn, FOREBAY_POOL_DEFAULT);
    }
    must(forebay_release, conn);
    return 1;
  });
}
