// The servers' ceiling: a transfer's statements and both phases, with no pool and no decision log.

#include "odbc_handle.h"
#include "transfer.h"

#include <deque>

namespace bench {
namespace {

class Side {
public:
  Side(const char *connection_string, std::string sql) : connection(connection_string, true) {
    update_.must(SQLPrepare, as_text(sql), SQL_NTS);
    update_.must(SQLBindParameter, 1, SQL_PARAM_INPUT, SQL_C_SBIGINT, SQL_BIGINT, 0, 0, &account_,
                 0, nullptr);
  }

  void update(int64_t account) {
    account_ = account;
    update_.must(SQLExecute);
  }

  void run(std::string sql) const { direct_.must(SQLExecDirect, as_text(sql), SQL_NTS); }

  const Connection connection;

private:
  const Handle update_{SQL_HANDLE_STMT, connection.handle};
  const Handle direct_{SQL_HANDLE_STMT, connection.handle};
  int64_t account_ = 0;
};

// One thread's connections.
class Seat {
public:
  Seat(const char *postgresql, const char *mariadb)
      : postgresql_(postgresql, std::string(kTransferSql[0])),
        mariadb_(mariadb, std::string(kTransferSql[1])) {}

  void transfer(int64_t account, const std::string &xid) {
    postgresql_.connection.set_autocommit(false);
    postgresql_.update(account);
    mariadb_.run("XA START " + xid);
    mariadb_.update(account);
    postgresql_.run("PREPARE TRANSACTION " + xid);
    mariadb_.run("BEGIN NOT ATOMIC XA END " + xid + "; XA PREPARE " + xid + "; END");
    postgresql_.connection.set_autocommit(true);
    postgresql_.run("COMMIT PREPARED " + xid);
    mariadb_.run("XA COMMIT " + xid);
  }

private:
  Side postgresql_;
  Side mariadb_;
};

} // namespace
} // namespace bench

int main(int argc, char **argv) {
  using namespace bench;
  if (argc != 5) {
    fail("arguments: POSTGRESQL MARIADB SIZE ACCOUNTS");
  }
  std::deque<Seat> seats;
  while (seats.size() < std::stoul(argv[3])) {
    seats.emplace_back(argv[1], argv[2]);
  }
  const int accounts = std::stoi(argv[4]);
  std::atomic<size_t> threads = 0;
  serve([&] {
    thread_local Seat &seat = seats[threads++ % seats.size()]; // each round has new threads
    const int64_t number = next_transfer();
    seat.transfer(number % accounts, "'bare-" + std::to_string(number) + "'");
    return 1;
  });
}
