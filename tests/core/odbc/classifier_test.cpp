#include "odbc/sql/classifier.h"
#include "odbc/vendors/syntax.h"

#include <gmock/gmock.h>

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long statements go on over two lines
namespace forebay::odbc::sql {
namespace {

using namespace std::string_view_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;
using Texts = std::initializer_list<std::string_view>;

const Syntax &postgresql = postgresql_syntax();
const Syntax &mariadb = mariadb_syntax();
const Syntax &sqlite = sqlite_syntax();
const Syntax &generic = generic_syntax();
const Syntax *const every_syntax[] = {&postgresql, &mariadb, &sqlite, &generic};

void expect(bool Classification::*flag, bool wanted, const Syntax &syntax, Texts texts) {
  for (const std::string_view text : texts) {
    EXPECT_EQ(classify(text, syntax).*flag, wanted) << text;
  }
}

void expect_plain(const Syntax &syntax, Texts texts) {
  expect(&Classification::plain, true, syntax, texts);
}
void expect_not_plain(const Syntax &syntax, Texts texts) {
  expect(&Classification::plain, false, syntax, texts);
}

TEST(Classifier, StandardStatementsArePlainEverywhere) {
  for (const Syntax *syntax : every_syntax) {
    expect_plain(
        *syntax,
        {
            "SELECT 1",
            " \r\n\tselect 1 ; ; \n",
            ";WITH a AS (SELECT 1) SELECT * FROM a",
            "/* app:orders */ SELECT name FROM users WHERE id = ? -- by key",
            "(SELECT 1) UNION (SELECT 2) ORDER BY 1",
            "SELECT 'a;b', 'it''s', '-- no', '/* no', 'into @x', 1.5e-3, .5, 1., 0x1F",
            R"(SELECT "select", "a;b", "a""b", t.into FROM "t")",
            "SELECT COUNT(*), Max (a), coalesce(sum(b), 0) FROM t GROUP BY (c) HAVING (count(*) > "
            "1)",
            "SELECT * FROM a JOIN (SELECT 1 AS id) b ON (a.id = b.id) JOIN (SELECT 2 id) c USING "
            "(id)",
            "SELECT * FROM t WHERE (a IN (?, ?) OR NOT (b)) AND EXISTS (SELECT 1) AND c BETWEEN "
            "(1) AND (2)",
            "SELECT CASE (a) WHEN (1) THEN (2) ELSE (3) END, CAST(a AS DECIMAL(10, 2)) FROM t",
            "SELECT row_number() OVER (PARTITION BY (a) ORDER BY (b)) FROM t",
            "SELECT * FROM (VALUES (1, 2)) AS v(a, b), (SELECT 1) w(c)",
            "SELECT * FROM t WHERE id = ? FOR UPDATE",
            "WITH RECURSIVE a(n) AS (SELECT 1), b(m) AS (SELECT 2) SELECT * FROM a, b",
            "INSERT INTO orders(a, b) VALUES (?, ?), (?, ?)",
            R"(insert into shop."Orders" (a) select a from t)",
            "INSERT INTO t (a) WITH c(a) AS (SELECT 1) SELECT a FROM c",
            "UPDATE t SET a = a + 1, b = upper(?) WHERE id = ?",
            "DELETE FROM t WHERE id IN (SELECT id FROM u)",
            "MERGE INTO t USING (SELECT 1 id) s ON (t.id = s.id) WHEN MATCHED THEN UPDATE SET a = "
            "1",
            "SELECT {fn upper(a)}, {d '2024-01-01'} FROM {oj a LEFT OUTER JOIN b ON a.x = b.x}",
            "SELECT größe FROM 表",
        });
  }
}

TEST(Classifier, WhatMayLeaveStateIsPlainNowhere) {
  for (const Syntax *syntax : every_syntax) {
    expect_not_plain(*syntax, {
                                  "",
                                  ";",
                                  "-- nothing",
                                  "SET ROLE admin",
                                  "BEGIN",
                                  "COMMIT",
                                  "CALL p()",
                                  "{call p}",
                                  "{? = call f(?)}",
                                  "CREATE TEMPORARY TABLE t (a int)",
                                  "EXPLAIN ANALYZE SELECT 1",
                                  "PRAGMA foreign_keys = ON",
                                  "LOCK TABLES t WRITE",
                                  "USE other",
                                  "VALUES (1)",
                                  "SELECT 1; SELECT 2",
                                  "SELECT 1;;SET a = 1",
                                  "SELECT 1 -- x\n; SET a = 1",
                                  "SELECT * INTO t FROM u",
                                  "SELECT merge INTO t FROM u",
                                  "SELECT 1into t",
                                  "SELECT 1. INTO t",
                                  "WITH a AS (SELECT 1) SELECT * INTO t FROM a",
                                  "INSERT INTO t VALUES (1) RETURNING a INTO b",
                                  "SELECT mine(1)",
                                  "SELECT mine /* x */ (1)",
                                  R"(SELECT "mine"(1))",
                                  R"(SELECT "select"(1))",
                                  "SELECT app.lower(a)",
                                  "SELECT app.select(a)",
                                  "SELECT app.123(a)",
                                  "SELECT {fn mine(1)}",
                                  "SELECT * FROM ({call mine}) a",
                                  "SELECT * FROM mine(1) AS (a int)",
                                  "SELECT DISTINCT ON (a) mine(a) FROM t",
                                  "SELECT TOP (1) mine(a) FROM t",
                                  "SELECT * FROM t WITH ORDINALITY AS (a int), mine(a) AS (b int)",
                                  "WITH a AS (SELECT 1) (SELECT 1) ORDER BY 1, mine(1)",
                                  "WITH a(n) AS (SELECT mine()) SELECT 1",
                                  "INSERT INTO t(a) VALUES (mine())",
                                  "SELECT NEXT VALUE FOR s",
                                  "SELECT 'open",
                                  "SELECT \"open",
                                  "SELECT 1 /* open",
                                  "SELECT 1 /*\0*/"sv,
                              });
  }
}

TEST(Classifier, PostgreSQL) {
  expect_plain(
      postgresql,
      {
          "SHOW search_path",
          "SELECT $$;'$$, $a$ $$ ; $b$ $a$, $1, a$b$",
          R"(SELECT E'\';', U&'\0041', 'a\b', 'a\\')",
          "SELECT E'a' -- x\n '\\'; SET a = 1'",
          R"(SELECT 1 FROM t WHERE a LIKE ? ESCAPE '\')",
          R"(SELECT 1 FROM t WHERE a LIKE ? ESCAPE '\' OR b LIKE ? ESCAPE '\')",
          "SELECT 1 /* a /* b */ ; c */",
          "SELECT a @> b, @ c, d #>> '{x}', e[1:2], ARRAY(SELECT 1), a = ANY(?)",
          "SELECT a::numeric(10, 2), b::character varying(5), c::timestamp(3) with time zone, "
          "d::app.kind(3)",
          "SELECT pg_catalog.lower(a), now() AT TIME ZONE ('UTC'), extract(year FROM a)",
          "SELECT count(*) FILTER (WHERE a), percentile_cont(0.5) WITHIN GROUP (ORDER BY a) FROM t",
          "SELECT DISTINCT ON (a) lower(a) FROM t GROUP BY GROUPING SETS ((a)), ROLLUP (b) LIMIT "
          "(1) OFFSET (2)",
          "SELECT * FROM generate_series(1, 3) g(i), unnest(?) WITH ORDINALITY u(a, n), LATERAL "
          "(SELECT 1) l",
          "INSERT INTO t AS o (a) VALUES (1) ON CONFLICT (a) DO UPDATE SET (b, c) = (1, 2) "
          "RETURNING id",
          "WITH d AS MATERIALIZED (INSERT INTO t(a) VALUES (1) RETURNING *) SELECT * FROM d",
          "MERGE INTO t USING s ON a = b WHEN NOT MATCHED THEN INSERT (a) VALUES (1)",
          "SELECT nextval('s'), pg_advisory_xact_lock(1), pg_sleep(1), pg_backend_pid()",
      });
  expect_not_plain(postgresql, {
                                   "SELECT set_config('role', 'admin', false)",
                                   "SELECT pg_catalog.set_config('role', 'admin', false)",
                                   "SELECT pg_advisory_lock(1)",
                                   "SELECT x.pg_advisory_lock FROM generate_series(1, 1) x",
                                   "SELECT (1).mine",
                                   "SELECT setseed(0)",
                                   "SELECT setval('s', 1)",
                                   "SELECT pg_notify('a', 'b')",
                                   "SELECT query_to_xml('SELECT 1', true, true, '')",
                                   "SELECT 1 OPERATOR(app.+) 2",
                                   R"(SELECT * FROM U&"\0076")",
                                   "SELECT 1 -- x\r; SET a = 1",
                                   "SELECT 1 # 2; SET a = 1",
                                   "SELECT a$$; SET a = 1; SELECT $$",
                                   "SELECT $a$ open $b$",
                                   R"(SELECT '\'; SET a = 1 -- ')",
                                   R"(SELECT '\''; SET a = 1 -- ')",
                                   R"(SELECT '\''; SET a = 1; SELECT ')",
                                   "SELECT E'a'\n'\\''; SET a = 1 -- '",
                                   "SELECT 1 /* /* */ ' */; SET a = 1 -- '",
                                   "DO $$ BEGIN END $$",
                               });
}

TEST(Classifier, MariaDB) {
  expect_plain(
      mariadb,
      {
          "SHOW CREATE TABLE t",
          "SELECT `a;b`, `a``b`, 'a@b.c', \"x@y\", $a FROM `t` # ; SET @a = 1",
          R"(SELECT 'it\'s', 'a\\', "a\\" FROM t WHERE a LIKE ? ESCAPE '\\')",
          "SELECT 1 -- x\r; SET @a = 1",
          "SELECT 1--1, 2 /*+ hint */ --",
          "SELECT IF(a, 1, 2), DATE_ADD(NOW(6), INTERVAL (1) DAY), CONVERT(a, CHAR(5)), "
          "GROUP_CONCAT(a) FROM t",
          "SELECT * FROM t FORCE INDEX (i) WHERE MATCH (a) AGAINST (?) LOCK IN SHARE MODE",
          "INSERT LOW_PRIORITY IGNORE INTO t(a) VALUE (1) ON DUPLICATE KEY UPDATE a = VALUES(a)",
          "INSERT shop.t(a) VALUES (1)",
          "REPLACE INTO t(a) VALUES (1)",
          "SELECT LAST_INSERT_ID(), CONNECTION_ID(), SLEEP(1)",
      });
  expect_not_plain(mariadb, {
                                "SELECT @a := 1",
                                "SELECT @`a`",
                                "SELECT @@sql_mode",
                                "SELECT 1 INTO OUTFILE 'f'",
                                "SELECT GET_LOCK('a', 0)",
                                "SELECT SQL_CALC_FOUND_ROWS * FROM t",
                                "SELECT NEXTVAL(s)",
                                "SELECT s.nextval",
                                "SELECT 1 /*! , GET_LOCK('a', 0) */",
                                "SELECT 1 /*M!100000 , 2 */",
                                "SELECT 1--mine()",
                                "SELECT 1 /* /* */, mine() -- */",
                                "SELECT $$, mine(), $$",
                                "SELECT 1 AS ['], mine() -- '",
                                R"(SELECT \Ninto a)",
                                R"(SELECT '\'', mine() -- ')",
                                R"(SELECT '\', mine() -- ')",
                                R"(SELECT "\"", mine() -- ")",
                                R"(SELECT '\'' "\", mine() -- ")",
                                "SET STATEMENT max_statement_time = 1 FOR SELECT 1",
                                "HANDLER t OPEN",
                            });
}

TEST(Classifier, SQLite) {
  expect_plain(sqlite,
               {
                   "SELECT [a;b], `c;d`, ?1, :a, @b, $c, x'00'",
                   R"(SELECT '\' FROM t WHERE a LIKE ? ESCAPE '\')",
                   "INSERT OR REPLACE INTO t(a) VALUES (1) ON CONFLICT(a) DO NOTHING RETURNING (a)",
                   "SELECT strftime('%s'), json_extract(a, '$.b'), last_insert_rowid() FROM "
                   "pragma_table_info('t')",
               });
  expect_not_plain(sqlite, {
                               "SELECT load_extension('x')",
                               "SELECT * FROM 'mine'(1)",
                               "ATTACH 'x' AS y",
                               "SELECT :abs('); PRAGMA x; --')",
                               "SELECT 1 /* /* */; PRAGMA x -- */",
                           });
}

TEST(Classifier, AnUnknownDatabaseGetsNoBenefitOfTheDoubt) {
  expect_plain(generic, {"SELECT TOP (5) [Order Details], `a` FROM t -- note\r\n"});
  expect_not_plain(generic, {
                                "SELECT 1 SET NOCOUNT ON",
                                "UPDATE t SET a = 1 SET NOCOUNT ON",
                                "SELECT 1 DELETE FROM t",
                                "SELECT 1 EXEC p",
                                "SELECT s.nextval FROM dual",
                                "SELECT * FROM #t",
                                "SELECT @a",
                                "SELECT $$a$$",
                                "SELECT a[mine(1)]",
                                "SELECT 1 /* /* */ */",
                                "SELECT 1 --a",
                                "SELECT 1 // a",
                                "SELECT q'[a]'",
                                R"(SELECT 'a\')",
                            });
  EXPECT_EQ(classify("SELECT 1 COMMIT", generic).kind, Kind::other);
}

TEST(Classifier, TellsTheKind) {
  const std::pair<Kind, std::vector<std::string_view>> cases[] = {
      {Kind::read,
       {"select mine()", "SHOW x", "((SELECT 1))", "SELECT 1 FOR UPDATE", "TABLE t",
        "WITH a AS (SELECT 1) (SELECT 2)"}},
      {Kind::write,
       {"INSERT INTO t VALUES (1)", "WITH a AS (SELECT 1) UPDATE t SET b = 1",
        "WITH a AS (DELETE FROM t RETURNING *) SELECT 1",
        "WITH a AS (WITH b AS (SELECT 1) DELETE FROM t RETURNING *) SELECT 1"}},
      {Kind::ddl, {"CREATE TABLE t (a int)", "drop view v;", "TRUNCATE t"}},
      {Kind::begin,
       {"BEGIN", "begin work;", "BEGIN IMMEDIATE", "BEGIN ISOLATION LEVEL SERIALIZABLE",
        "START TRANSACTION READ ONLY"}},
      {Kind::commit, {"COMMIT", "/* x */ commit work;", "END TRANSACTION"}},
      {Kind::rollback, {"ROLLBACK", "ABORT", "rollback transaction"}},
      {Kind::savepoint, {"SAVEPOINT a", "RELEASE SAVEPOINT a"}},
      {Kind::rollback_to_savepoint, {"ROLLBACK TO a", "ROLLBACK WORK TO SAVEPOINT a"}},
      {Kind::other,
       {"", "SET a = 1", "COMMIT AND CHAIN", "COMMIT PREPARED 'a'", "ROLLBACK PREPARED 'a'",
        "BEGIN NOT ATOMIC END", "START SLAVE", "SELECT 1; COMMIT", "SELECT 'open", "WITH"}}};
  for (const auto &[kind, texts] : cases) {
    for (const std::string_view text : texts) {
      EXPECT_EQ(classify(text, postgresql).kind, kind) << text;
    }
  }
}

TEST(Classifier, AWriteAfterARecursiveClauseIsNoRead) {
  EXPECT_NE(
      classify(
          "WITH RECURSIVE a(n) AS (SELECT 1) CYCLE n SET c USING p, b AS (DELETE FROM t) SELECT 1",
          postgresql)
          .kind,
      Kind::read);
}

TEST(Classifier, TellsWhatMayChangeTheSchema) {
  expect(&Classification::may_change_schema, true, postgresql,
         {"ALTER TABLE t ADD a int", "SELECT 1; DROP VIEW v", "SELECT 1 INTO t", "CALL p()",
          "DO $$ $$"});
  expect(&Classification::may_change_schema, false, postgresql,
         {"SELECT comment FROM t", "SET ROLE a", "BEGIN", "INSERT INTO t VALUES (1); SELECT 1"});
}

TEST(Classifier, TellsWhoTouchesTheLastInsertId) {
  constexpr auto reads = &Classification::reads_last_insert_id;
  constexpr auto sets = &Classification::sets_last_insert_id;
  expect(reads, true, postgresql,
         {"SELECT lastval()", "SELECT currval('s')", "SELECT mine()", "CALL p"});
  expect(reads, true, mariadb, {"SELECT last_insert_id()", "SELECT @@identity", "SHOW VARIABLES"});
  expect(reads, true, sqlite, {"INSERT INTO t VALUES (last_insert_rowid())"});
  expect(reads, false, postgresql, {"SELECT 'lastval()'", "INSERT INTO t VALUES (1)", "COMMIT"});
  expect(sets, true, postgresql,
         {"SELECT nextval('s')", "UPDATE t SET id = DEFAULT", "SELECT mine()"});
  expect(sets, true, mariadb, {"SELECT last_insert_id(5)", "INSERT t VALUES (1)"});
  expect(sets, false, mariadb, {"SELECT last_insert_id()", "SELECT * FROM t FOR UPDATE", "BEGIN"});
}

TEST(Classifier, ListsNamesAndCalls) {
  const Classification found = classify(
      R"(SELECT Lower(a), app.Mine(a) FROM Shop."My ""View" WHERE b IN ('c'))", postgresql);
  EXPECT_THAT(found.names, ElementsAre("a", "app", "b", "from", "in", "lower", "mine", "my \"view",
                                       "select", "shop", "where"));
  EXPECT_THAT(found.functions, ElementsAre("lower", "mine"));
  EXPECT_THAT(classify("SELECT * FROM 'V', [W]", sqlite).names, IsSupersetOf({"v", "w"}));
  EXPECT_THAT(classify("SELECT filter(1)", postgresql).functions, Contains("filter"));
}

TEST(Classifier, ScansDefinitions) {
  const Mentions trigger =
      scan("CREATE TRIGGER g AFTER INSERT ON t BEGIN INSERT INTO log(a) VALUES (abs(new.a)); "
           "SELECT RAISE(ABORT, 'no'); END",
           sqlite);
  EXPECT_TRUE(trigger.inert);
  EXPECT_THAT(trigger.names, Contains("log"));
  EXPECT_TRUE(scan("CREATE VIEW v(a) AS SELECT 1", sqlite).inert);
  EXPECT_FALSE(scan("BEGIN SET @n = 1; END", mariadb).inert);
  EXPECT_FALSE(scan("set_config('a'::text, 'b'::text, false)", postgresql).inert);
}

// Each would take minutes, or all of the stack, if some step were quadratic or recursive.
TEST(Classifier, TakesLongAndDeepTexts) {
  for (const std::string_view piece : {"(", "a.", "WITH a AS (", "WITH a AS (1)(", "/*", "$a$ ",
                                       "E'' ", "a(),", "INSERT IGNORE "}) {
    std::string text = "SELECT ";
    for (int i = 0; i < 20'000; ++i) {
      text += piece;
    }
    EXPECT_FALSE(classify(text + "; SET a = 1", postgresql).plain) << piece;
  }
}

} // namespace
} // namespace forebay::odbc::sql
// NOLINTEND(bugprone-suspicious-missing-comma)
