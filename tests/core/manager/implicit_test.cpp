#include "manager/implicit/connect.h"
#include "manager/implicit/pools.h"
#include "pool/call.h"
#include "pool/text.h"
#include "support.h"

#include <thread>

namespace forebay::manager {
namespace {

using namespace std::chrono_literals;
using Pair = std::pair<std::string, std::string>;

const std::string kPostgresql = "DRIVER=PostgreSQL Unicode;";
const std::string kMariadb = "DRIVER=MariaDB Unicode;";
const std::string kSqlite = "DRIVER=SQLite3;";

Recipe recipe(const std::string &connection_string, std::vector<Assignment> options = {}) {
  options.insert(options.begin(), {"connection_string", connection_string});
  return recipe_for(options);
}

bool share_a_pool(const Pair &strings) {
  return recipe(strings.first).values == recipe(strings.second).values;
}

TEST(Spellings, ThatMeanTheSameShareAPool) {
  for (const Pair &pair :
       std::vector<Pair>{{kPostgresql + "SERVER=h;PORT=1;DATABASE=d;UID=u;PWD=p;Fetch=5",
                          " fetch=5; Password = {p};;username=u;Database={d};port=1;Servername=h;"
                          "Driver={postgresql unicode}"},
                         {kMariadb + "OPTION=2;SERVER=h;UID=u;PWD=p;DATABASE=d",
                          "db=d;User={u};Password=p;option=2;Server=h;" + kMariadb},
                         {kSqlite + "DATABASE=/a.db;Timeout=5;FKSupport=1",
                          "fksupport=1;timeout={5};database={/a.db};" + kSqlite},
                         {kSqlite + "DATABASE=/a.db;DATABASE=/b.db", kSqlite + "DATABASE=/a.db"},
                         {"DRIVER=unknown.so;A=1", " driver = {unknown.so} ; a=1;"}}) {
    EXPECT_TRUE(share_a_pool(pair)) << pair.second;
  }
  EXPECT_TRUE(recipe(kMariadb, {{"Read-Only", "1"}, {"autocommit", "no"}}).values ==
              recipe(kMariadb, {{"read_only", "true"}}).values);
}

TEST(Spellings, ThatADriverCouldReadDifferentlyDoNot) {
  const auto swapped = [](const std::string &driver, const char *one, const char *other) {
    return Pair(text("{}{};{}", driver, one, other), text("{}{};{}", driver, other, one));
  };
  for (const Pair &pair :
       std::vector<Pair>{{kPostgresql + "PWD=p", kPostgresql + "PWD=P"},
                         {kPostgresql + "PWD=a+b", kPostgresql + "PWD={a+b}"},
                         {kPostgresql + "PWD=%41", kPostgresql + "PWD={%41}"},
                         {kPostgresql + "PWD={p }", kPostgresql + "PWD=p "},
                         {kPostgresql + "PWD={p;uid=u}", kPostgresql + "PWD=p;uid=u"},
                         {kPostgresql + "UID=u", kPostgresql + "User=u"},
                         swapped(kPostgresql, "UID=a", "Username=b"),
                         swapped(kPostgresql, "PORT=1", "PORT=2"),
                         swapped(kPostgresql, "Database=a", "DX=b"),
                         swapped(kPostgresql, "Fetch=1", "A7=2"),
                         swapped(kMariadb, "DATABASE=a", "DB=b"),
                         swapped(kMariadb, "SERVER=a", "SERVERNAME=b"),
                         swapped(kMariadb, "OPTION=0", "FORWARDONLY=1"),
                         swapped(kSqlite, "DATABASE=/a", "DATABASE=/b"),
                         swapped("DRIVER=unknown.so;", "Server=a", "Address=b"),
                         {"DRIVER=unknown.so;A=1", "DRIVER=unknown.so;A={1}"},
                         {"DRIVER=unknown.so", "DRIVER=Unknown.so"}}) {
    EXPECT_FALSE(share_a_pool(pair)) << pair.second;
  }
  EXPECT_FALSE(recipe(kMariadb, {{"password", "a"}}).values ==
               recipe(kMariadb, {{"password", "b"}}).values);
}

class Implicit : public InFolder {
protected:
  static uint64_t borrow(const std::string &connection_string,
                         std::span<const forebay_option> options = {}) {
    return connect({connection_string.c_str(), options}, {}, true);
  }

  // One database, and a pool for each number.
  static std::string variant(int number) { return text("{}DATABASE=a.db;N={}", kSqlite, number); }

  static void use_many_pools(int first) {
    for (int number = first; number < first + 200; ++number) {
      pool::give_back(borrow(variant(number)), false);
    }
  }
};

TEST_F(Implicit, OnlySoManyUnusedPoolsAreKept) {
  use_many_pools(0);
  int kept = 0;
  for (int number = 0; number < 200; ++number) {
    kept += find_shared(recipe(variant(number))) != nullptr ? 1 : 0;
  }
  EXPECT_THAT(kept, testing::AllOf(testing::Gt(32), testing::Le(64)));
  pool::give_back(borrow(variant(0)), false);
}

TEST_F(Implicit, APoolWithABorrowerOrWaiterIsNotEvicted) {
  const forebay_option one[] = {{"max_size", "1"}};
  const uint64_t held = borrow(variant(0), one);
  const uint64_t id = pool::physical_of(held).id;
  const auto shared = [] { return find_shared(recipe(variant(0), {{"max_size", "1"}})); };
  use_many_pools(1);
  ASSERT_NE(shared(), nullptr);
  uint64_t next = 0;
  std::thread waiter([&] { next = borrow(variant(0), one); });
  while (shared()->pool.stats().waiting == 0) {
    std::this_thread::sleep_for(1ms);
  }
  use_many_pools(201);
  pool::give_back(held, false);
  waiter.join();
  EXPECT_EQ(pool::physical_of(next).id, id);
  pool::give_back(next, false);
}

TEST_F(Implicit, ThreadsConnectWhilePoolsAreEvicted) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int first = 0; first < 200; first += 50) {
    threads.emplace_back([first] { EXPECT_NO_THROW(use_many_pools(first)); });
  }
}

TEST_F(Implicit, APoolHasNoMinimumAndWarnsOfNoLeak) {
  const Values values = recipe(kMariadb).values;
  EXPECT_EQ(values.prewarm + values.min_size, 0);
  EXPECT_EQ(values.idle_timeout + values.reap_interval, 3s);
  EXPECT_EQ(values.leak_warning, kForever);
  EXPECT_TRUE(values.fail_fast && values.as_the_driver);
  EXPECT_THAT(refusal([] {
                recipe(kMariadb, {{"Min-Size", "1"}});
              }),
              testing::HasSubstr("`min_size` is no option of a connect"));
  EXPECT_EQ(recipe(kMariadb, {{"password_file", "pw"}}).values.password_file, folder + "/pw");
}

} // namespace
} // namespace forebay::manager
