#include "manager/file/load.h"
#include "pool/call.h"
#include "pool/text.h"
#include "support.h"

namespace forebay::manager {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class Registry : public InFolder {
protected:
  ~Registry() override {
    for (const uint64_t handle : open_pools()) {
      close_pool(handle, 10s);
    }
  }

  static uint64_t open(std::optional<std::string> name) {
    return open_pool(std::vector<Assignment>{
        {"connection_string", "DRIVER=SQLite3;DATABASE=:memory:"}, {"name", std::move(name)}});
  }

  static std::string section(const std::string &name, const std::string &more = "") {
    return text("[pools.{0}]\nconnection_string = 'DRIVER=SQLite3;DATABASE={0}.db'\n{1}\n", name,
                more);
  }

  static void load(const std::string &contents) {
    write("pools.toml", contents);
    load_file("pools.toml");
  }

  static pool::Pool named(const char *name) { return find_pool(pool_named(name)); }

  static uint64_t physical_id(const pool::Pool &pool) {
    const uint64_t conn = pool.acquire({});
    const uint64_t id = pool::physical_of(conn).id;
    pool::give_back(conn, false);
    return id;
  }
};

TEST_F(Registry, ANameIsTakenUntilItsPoolCloses) {
  const uint64_t first = open("orders");
  EXPECT_EQ(pool_named("orders"), first);
  EXPECT_THAT(refusal([] { open("orders"); }), HasSubstr("'orders' is already open"));
  EXPECT_THAT(refusal([] { pool_named("Order"); }), HasSubstr("did you mean 'orders'?"));
  close_pool(first, 10s);
  EXPECT_THAT(refusal([] { pool_named("orders"); }), HasSubstr("no open pool is named"));
  const uint64_t second = open("orders");
  close_pool(first, 10s);
  EXPECT_EQ(pool_named("orders"), second);
}

TEST_F(Registry, AGeneratedNameIsNeverOneInUse) {
  const uint64_t first = open(std::nullopt);
  const std::string name = find_pool(first).settings().name;
  const int number = std::stoi(name.substr(name.find('-') + 1));
  const uint64_t second = open(text("unnamed-{}", number + 1));
  const uint64_t third = open(std::nullopt);
  EXPECT_EQ(pool_named(text("unnamed-{}", number + 2)), third);
  const uint64_t fourth = open("a");
  EXPECT_THAT(open_pools(), ElementsAre(first, second, third, fourth));
}

TEST_F(Registry, ReloadAddsChangesAndClosesPools) {
  load(section("same", "max_size = 1") + section("changed", "max_size = 3") + section("gone"));
  const std::vector<uint64_t> before = open_pools();
  const uint64_t id = physical_id(named("same"));
  configure_pool(before.at(0), std::vector<Assignment>{{"timeout", "7s"}});
  const uint64_t held = named("gone").acquire({});

  load(section("new") + section("changed", "timeout = 2") + section("same", "MAX_SIZE = '1'"));
  EXPECT_THAT(open_pools(), ElementsAre(before[0], before[1], pool_named("new")));
  EXPECT_EQ(physical_id(named("same")), id);
  EXPECT_EQ(named("same").settings().timeout, 7s);
  EXPECT_EQ(named("changed").settings().timeout, 2s);
  EXPECT_EQ(named("changed").settings().max_size, 10);
  EXPECT_THAT(refusal([&] { find_pool(before[2]).acquire({}); }), HasSubstr("is closed"));
  pool::give_back(held, false);
  close_pool(before[2], 10s);
}

TEST_F(Registry, ABadReloadChangesNothing) {
  const std::string memory =
      "[pools.memory]\nconnection_string = 'DRIVER=SQLite3;DATABASE=:memory:'\n";
  load(section("a") + section("b") + memory);
  named("memory").wait_ready(10s);
  open("taken");
  const std::vector<uint64_t> before = open_pools();
  const std::pair<std::string, std::string> cases[] = {
      {section("z", "max_size = 0"), "line 9: `max_size` cannot be"},
      {section("taken"), "line 7: a pool named 'taken' is already open"},
      {memory + "read_only = true", "line 7: these changes need a new connection"},
      {"[pools.z]\nconnection_string = 'DRIVER=None'", "is not installed"}};
  for (const auto &[last, words] : cases) {
    const std::string contents = section("a", "max_size = 3") + section("new") + last;
    EXPECT_THAT(refusal([&] { load(contents); }), HasSubstr(words));
    EXPECT_EQ(open_pools(), before);
    EXPECT_EQ(named("a").settings().max_size, 10);
  }
}

TEST_F(Registry, AFileIsKnownByAnyPathAndKeepsToItsOwnPools) {
  load(section("a") + section("b"));
  write("other.toml", section("c"));
  load_file("other.toml");
  close_pool(pool_named("a"), 10s);
  const uint64_t b = pool_named("b");
  std::filesystem::create_directory("below");
  std::filesystem::current_path("below");
  load_file("../pools.toml");
  EXPECT_THAT(open_pools(), ElementsAre(b, pool_named("c"), pool_named("a")));
  named("a").wait_ready(10s);
  EXPECT_TRUE(std::filesystem::is_empty("."));
  EXPECT_THAT(refusal([] { load_file("none.toml"); }),
              HasSubstr("none.toml cannot be read: No such"));
  EXPECT_THAT(refusal([] { load_file("."); }), HasSubstr("not a plain file"));
}

} // namespace
} // namespace forebay::manager
