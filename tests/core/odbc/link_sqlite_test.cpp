#include "link_rig.h"

#include <sqlite3.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <future>

namespace forebay::odbc::rig {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

struct SqliteLinks : On<Database::sqlite> {
  SqliteLinks() {
    db->link->run("create table t (a integer primary key)");
    db->link->set_autocommit(false);
  }
  SqliteLink &sqlite() { return *db->link->sqlite(); }
};

TEST_F(SqliteLinks, TellTheTruthAboutTransactions) {
  db->query("select * from t");
  EXPECT_FALSE(sqlite().in_transaction());
  db->query("insert into t values (1)");
  EXPECT_TRUE(sqlite().in_transaction());
  EXPECT_EQ(db->failure("insert or rollback into t values (1)").native, SQLITE_CONSTRAINT);
  EXPECT_FALSE(sqlite().in_transaction());

  db->query("savepoint s; insert into t values (2); release s");
  db->link->rollback();
  db->link->set_autocommit(true);
  db->query("begin; insert into t values (3)");
  db->link->rollback();
  EXPECT_THAT(db->query("select count(*) from t"), ElementsAre("int 0"));
}

TEST_F(SqliteLinks, BeginWhenTheyAreToldTo) {
  const std::unique_ptr<Client> writer = connect("Timeout=1");
  for (const auto begin : {SqliteLink::Begin::at_first_statement, SqliteLink::Begin::for_reading}) {
    sqlite().set_begin(begin);
    db->query("select * from t");
    EXPECT_EQ(writer->failure("insert into t values (1)").native, SQLITE_BUSY);
    db->link->rollback();
  }
}

TEST_F(SqliteLinks, KnowWhichDatabasesEndWithThem) {
  EXPECT_FALSE(sqlite().transient());
  for (const std::string name : {":memory:", "file:a?mode=memory", "file:/a?vfs=memdb"})
    EXPECT_TRUE(Client(database, "DRIVER=SQLite3;DATABASE=" + name, 0).link->sqlite()->transient())
        << name;
}

TEST_F(SqliteLinks, WritersThatReadFirstTakeTurns) {
  std::array<std::future<void>, 4> writers;
  for (std::future<void> &writer : writers)
    writer = std::async(std::launch::async, [&] {
      const std::unique_ptr<Client> client = connect();
      client->link->run("pragma synchronous = off");
      client->link->set_autocommit(false);
      for (int round = 0; round < 25; ++round) {
        client->query("select count(*) from t");
        client->query("insert into t values (null)");
        client->link->commit();
      }
    });
  for (std::future<void> &writer : writers)
    writer.get();
  EXPECT_THAT(db->query("select count(*) from t"), ElementsAre("int 100"));
}

TEST_F(SqliteLinks, CancelEndsALockWaitSetByPragma) {
  db->query("insert into t values (1)");
  const std::unique_ptr<Client> waiter = connect();
  waiter->query("pragma busy_timeout = 600000");
  EXPECT_THAT(waiter->query("pragma busy_timeout"), ElementsAre("int 600000"));
  auto waiting =
      std::async(std::launch::async, [&] { return waiter->failure("insert into t values (2)"); });
  while (waiting.wait_for(20ms) != std::future_status::ready)
    waiter->link->cancel();
  EXPECT_EQ(waiting.get().native, SQLITE_INTERRUPT);
}

TEST_F(SqliteLinks, AChildTakesItsOwnLocks) {
  for (const std::string mode : {"delete", "wal"}) {
    db->link->run("delete from t; pragma journal_mode = " + mode);
    db->query("insert into t values (1)");
    std::array<int, 2> tried{};
    ASSERT_EQ(pipe(tried.data()), 0);
    const pid_t child = fork();
    if (child == 0) {
      alarm(20);
      const char *insert = "insert into t values (2)";
      const bool excluded = connect("Timeout=1")->failure(insert).native == SQLITE_BUSY;
      close(tried[1]);
      _exit(excluded && connect()->failure(insert).status == FOREBAY_OK ? 0 : 1);
    }
    close(tried[1]);
    char none = 0;
    EXPECT_EQ(read(tried[0], &none, 1), 0);
    close(tried[0]);
    db->link->commit();
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0) << mode;
    EXPECT_THAT(db->query("select a from t"), ElementsAre("int 1", "int 2")) << mode;
  }
}

} // namespace
} // namespace forebay::odbc::rig
