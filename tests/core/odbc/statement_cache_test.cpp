#include "link_rig.h"

#include "pool/text.h"

namespace forebay::odbc::rig {
namespace {

using testing::ElementsAre;

std::vector<int64_t> hits_misses_evictions(const Client &client) {
  const Counters &counters = client.counters;
  return {counters.cache_hits.read(), counters.cache_misses.read(),
          counters.cache_evictions.read()};
}

using CacheRules = On<Database::sqlite>;

TEST_F(CacheRules, TheLeastRecentlyUsedGoesFirst) {
  db = connect("", 2);
  for (const int number : {1, 2, 1, 3, 1, 2})
    db->query(text("select {}", number));
  EXPECT_THAT(hits_misses_evictions(*db), ElementsAre(2, 4, 2));
}

TEST_F(CacheRules, ParameterTypesArePartOfTheKey) {
  for (const forebay_value &one : {integer(1), string("1"), integer(2)})
    db->query("select ?", {one});
  EXPECT_THAT(hits_misses_evictions(*db), ElementsAre(1, 2, 0));
}

TEST_F(CacheRules, NoCapacityKeepsNothing) {
  db = connect("", 0);
  db->thrice("select 1");
  EXPECT_THAT(hits_misses_evictions(*db), ElementsAre(0, 3, 0));
}

TEST_F(CacheRules, ANoteStaysWithItsStatement) {
  db->cache->lease("select 1", {}).note() = std::make_unique<StatementCache::Note>();
  EXPECT_NE(db->cache->lease("select 1", {}).note(), nullptr);
  EXPECT_EQ(db->cache->lease("select 2", {}).note(), nullptr);
}

TEST_F(CacheRules, TheProcessHasALimit) {
  db = connect("", 2 * StatementCache::kProcessLimit);
  for (size_t number = 0; number < StatementCache::kProcessLimit + 5; ++number)
    db->cache->lease(text("select {}", number), {});
  EXPECT_EQ(db->counters.cache_evictions.read(), 5);
  const std::unique_ptr<Client> late = connect();
  late->thrice("select 1");
  EXPECT_THAT(hits_misses_evictions(*late), ElementsAre(2, 1, 0));
}

struct CachedStatements : OnEach {
  CachedStatements() {
    db->link->run("create table t (a integer)");
    db->link->run("insert into t values (1)");
  }
};

INSTANTIATE_TEST_SUITE_P(Each, CachedStatements, kThreeDatabases,
                         testing::PrintToStringParamName());

TEST_P(CachedStatements, TwoCursorsOnOneTextBothWork) {
  const char *sql = "with recursive n(i) as (select 0 union all select i + 1 from n where i < 79) "
                    "select a.i * 80 + b.i + ? from n a, n b order by 1";
  db = connect("", 1);
  db->thrice(sql, {integer(0)});
  std::vector<StatementCache::Lease> cursors;
  std::vector<int64_t> next;
  for (const int64_t start : {0, 10'000}) {
    const Values from{integer(start)};
    cursors.push_back(db->cache->lease(sql, from));
    next.push_back(start + cursors.back().statement().execute(from, Stakes::none)->row_count);
  }
  db->thrice("select a from t");
  ASSERT_TRUE(cursors[0].statement().has_more());
  while (cursors[0].statement().has_more())
    for (size_t which = 0; which < 2; ++which)
      for (const auto block = cursors[which].statement().fetch(); const auto &cell : block->cells())
        ASSERT_EQ(cell.integer, next[which]++);
  EXPECT_THAT(next, ElementsAre(6400, 16'400));
}

TEST_P(CachedStatements, SurviveASchemaChangeByAnyone) {
  const std::unique_ptr<Client> other = connect();
  for (Client *changer : {db.get(), other.get()}) {
    EXPECT_THAT(db->thrice("select * from t"), ElementsAre("int 1"));
    changer->query("alter table t add column b varchar(5) default 'x'");
    EXPECT_THAT(db->thrice("select * from t"), ElementsAre("int 1", "text x"));
    changer->query("alter table t rename column b to c");
    db->query("select * from t");
    EXPECT_STREQ(db->first_block->columns[1].name, "c");
    db->thrice("select * from t");
    changer->query("alter table t drop column c");
    changer->query("alter table t add column c double precision default 1.5");
    EXPECT_THAT(db->thrice("select * from t"), ElementsAre("int 1", "float 1.5"));
    changer->query("alter table t drop column c");
  }
}

TEST_P(CachedStatements, SurviveAChangeOfColumnType) {
  const std::unique_ptr<Client> other = connect();
  for (const auto &[type, stored] : {std::pair{"integer", integer(7)},
                                     {"varchar(9)", string("seven")},
                                     {"bigint", integer(1LL << 40)},
                                     {"double precision", real(0.5)},
                                     {"decimal(5,2)", data(FOREBAY_DECIMAL, "1.50")},
                                     {"decimal(9,4)", data(FOREBAY_DECIMAL, "1.5001")},
                                     {"date", value(FOREBAY_DATE, 3)}}) {
    other->query("drop table t");
    other->query(text("create table t (a {})", type));
    other->query("insert into t values (?)", {stored});
    EXPECT_THAT(db->thrice("select a from t"), ElementsAre(show(stored))) << type;
  }
}

TEST_P(CachedStatements, ASchemaChangeRunsNoWriteTwice) {
  const char *sql = "insert into t (a) values (?) returning *";
  db->thrice(sql, {integer(2)});
  connect()->query("alter table t add column b integer");
  EXPECT_THAT(db->query(sql, {integer(2)}), ElementsAre("int 2", "null"));
  EXPECT_THAT(db->query("select count(*) from t"), ElementsAre("int 5"));
}

TEST_P(CachedStatements, ASchemaChangeLosesNoWork) {
  db->link->run("create temporary table work (a integer)");
  const std::unique_ptr<Client> other = connect();
  db->link->set_autocommit(false);
  for (const Stakes stakes : {Stakes::none, Stakes::work}) {
    for (int run = 0; run < 3; ++run) {
      db->query("select * from t");
      db->link->rollback();
    }
    const size_t columns = db->first_block->column_count + 1;
    other->query(text("alter table t add column c{} integer", columns));
    if (stakes == Stakes::work)
      db->query("insert into work values (1)");
    for (int run = 0; run < 25; ++run)
      ASSERT_EQ(db->query("select * from t", {}, run == 0 ? stakes : Stakes::work).size(), columns);
    db->query(text("alter table t add column own{} integer", columns), {}, Stakes::work);
    for (int run = 0; run < 25; ++run)
      ASSERT_EQ(db->query("select * from t", {}, Stakes::work).size(), columns + 1);
    db->link->commit();
  }
  EXPECT_THAT(db->query("select a from work"), ElementsAre("int 1"));
}

struct PostgresqlPlans : On<Database::postgresql> {
  std::string plans() {
    return show(db->link->run("select count(*) from pg_prepared_statements")->at(0, 0));
  }
};

TEST_F(PostgresqlPlans, AreMadeOnReuseAndFreedOnEviction) {
  db = connect("", 1);
  db->query("select ?", {integer(1)});
  EXPECT_EQ(plans(), "int 0");
  db->query("select ?", {integer(1)});
  EXPECT_EQ(plans(), "int 1");
  db->query("select 2");
  EXPECT_EQ(plans(), "int 0");
}

TEST_F(PostgresqlPlans, AreMadeAmidWorkOnceThatPays) {
  db->link->set_autocommit(false);
  for (int run = 0; run < 12; ++run)
    db->query("select ?", {integer(run)}, Stakes::work);
  EXPECT_EQ(plans(), "int 1");
}

TEST_F(PostgresqlPlans, SurviveBeingDeallocated) {
  db->thrice("select ?", {integer(1)});
  db->query("discard all");
  EXPECT_THAT(db->thrice("select ?", {integer(2)}), ElementsAre("int 2"));
}

TEST_F(PostgresqlPlans, StoreTextUnchangedInAColumnThatHasBecomeText) {
  db->link->run("create table t (a integer, b text)");
  db->thrice("insert into t (b) values (?)", {string("007")});
  db->thrice("insert into t (a) values (?)", {string("007")});
  connect()->query("truncate t; alter table t alter a type text");
  EXPECT_THAT(db->thrice("select count(*) from t"), ElementsAre("int 0"));
  db->query("insert into t (a) values (?)", {string("007")});
  EXPECT_THAT(db->query("select a from t"), ElementsAre("text 007"));
  EXPECT_EQ(plans(), "int 2");
}

TEST_F(PostgresqlPlans, FreezeNoLiteral) {
  for (int run = 0; run < 4; ++run)
    EXPECT_THAT(db->query("select 'now'::timestamptz = now()"), ElementsAre("bool 1"));
  const char *epoch = "select timestamptz '1970-01-01'";
  EXPECT_THAT(db->thrice(epoch), ElementsAre("instant 0"));
  db->query("set time zone -1");
  EXPECT_THAT(db->thrice(epoch), ElementsAre("instant 3600000000"));
  db->link->run("reset all");
  db->link->note_reset();
  EXPECT_THAT(db->thrice(epoch), ElementsAre("instant 0"));
}

using MariadbPlans = On<Database::mariadb>;

TEST_F(MariadbPlans, FollowAChangeOfDatabase) {
  db->link->run("create table t (a integer)");
  db->thrice("select a from t");
  db->query("use information_schema");
  EXPECT_EQ(db->failure("select a from t").status, FOREBAY_DATABASE_ERROR);
}

} // namespace
} // namespace forebay::odbc::rig
