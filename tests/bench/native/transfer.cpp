// Moves money between two databases in one scope, through the shared library.

#include "transfer.h"
#include "abi.h"

int main(int argc, char **argv) {
  using namespace bench;
  if (argc != 6) {
    fail("arguments: POSTGRESQL MARIADB SIZE ACCOUNTS LOG");
  }
  const int size = std::stoi(argv[3]);
  const int accounts = std::stoi(argv[4]);
  const forebay_option log{"log", argv[5]};
  must(forebay_configure_transactions, &log, 1);
  const std::array pools{open_full(argv[1], size, false, nullptr, "xa"),
                         open_full(argv[2], size, false, nullptr, "xa")};
  serve([&] {
    const forebay_value account{.type = FOREBAY_INTEGER, .integer = next_transfer() % accounts};
    const forebay_txn scope = begin_scope();
    for (size_t side = 0; side < pools.size(); ++side) {
      const forebay_conn conn = borrow_in(scope, pools.at(side));
      const std::string_view sql = kTransferSql.at(side);
      forebay_result *result = nullptr;
      must(forebay_execute, conn, sql.data(), sql.size(), &account, 1, FOREBAY_POOL_DEFAULT,
           &result);
      forebay_result_free(result);
      must(forebay_release, conn);
    }
    must(forebay_txn_commit, scope);
    return 1;
  });
}
