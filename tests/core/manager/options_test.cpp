#include "manager/options.h"
#include "pool/error.h"

#include <gmock/gmock.h>

namespace forebay::manager {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Changes = std::vector<Assignment>;

const Options base = Options().with(Changes{{"connection_string", "DSN=app"}});

Options with(const Changes &changes, const Options &options = base) {
  return options.with(changes);
}

std::string refusal_of(const Changes &changes) {
  try {
    with(changes);
  } catch (const Error &error) {
    EXPECT_EQ(error.status, FOREBAY_INVALID_ARGUMENT);
    return error.message;
  }
  return "accepted";
}

TEST(Options, HaveTheirDefaults) {
  const pool::Settings &pool = base.pool();
  EXPECT_THAT((std::vector{pool.min_size, pool.max_size, pool.prewarm, pool.max_waiting,
                           pool.connect_concurrency}),
              ElementsAre(1, 10, 1, 10'000, 4));
  EXPECT_THAT((std::vector{pool.timeout, pool.idle_timeout, pool.reap_interval, pool.max_lifetime,
                           pool.keepalive, pool.validate_after}),
              ElementsAre(30s, 10min, 30s, 30min, 2min, 500ms));
  EXPECT_THAT((std::vector{pool.validation_timeout, pool.connect_timeout, pool.query_timeout,
                           pool.leak_warning, pool.abandon_timeout}),
              ElementsAre(5s, 10s, kForever, 60s, kForever));
  EXPECT_EQ(pool.reap_fraction, 1.0);
  EXPECT_EQ(base.odbc(), (odbc::Settings{.connection_string = "DSN=app", .statement_cache = 32}));
}

TEST(Options, NamesAndValuesAreReadAsPeopleWriteThem) {
  const Options options = with({{"Max-Size", " 20 "},
                                {"AUTOCOMMIT", "True"},
                                {"read only", "yes"},
                                {"session_reset", "Never"},
                                {"reap_fraction", "0.25"},
                                {"password", " a;b "}});
  EXPECT_EQ(options.pool().max_size, 20);
  EXPECT_EQ(options.pool().reap_fraction, 0.25);
  EXPECT_TRUE(options.odbc().autocommit && options.odbc().read_only);
  EXPECT_EQ(options.odbc().session_reset, odbc::SessionReset::never);
  EXPECT_EQ(options.odbc().password, " a;b ");
  for (const char *level : {"repeatable_read", "REPEATABLE READ", "Repeatable-Read", "4"}) {
    EXPECT_EQ(with({{"isolation", level}}).odbc().isolation, odbc::Isolation::repeatable_read);
  }
}

TEST(Options, TheLastValueWinsAndNoValueIsTheDefault) {
  const Options changed =
      with({{"max_size", "3"}, {"max_size", "4"}, {"user", "app"}, {"isolation", "8"}});
  EXPECT_EQ(changed.pool().max_size, 4);
  const Options back = with({{"max_size"}, {"user"}, {"isolation"}}, changed);
  EXPECT_EQ(back.pool().max_size, 10);
  EXPECT_EQ(back.odbc(), base.odbc());
}

TEST(Options, ZeroNeverSpinsOrKillsHealthyWork) {
  for (const auto &[name, field] : {std::pair{"idle_timeout", &pool::Settings::idle_timeout},
                                    {"max_lifetime", &pool::Settings::max_lifetime},
                                    {"keepalive", &pool::Settings::keepalive},
                                    {"query_timeout", &pool::Settings::query_timeout},
                                    {"leak_warning", &pool::Settings::leak_warning},
                                    {"abandon_timeout", &pool::Settings::abandon_timeout}}) {
    EXPECT_EQ(with({{name, "0"}}).pool().*field, kForever) << name;
    EXPECT_EQ(with({{name, "-1"}}).pool().*field, kForever) << name;
    EXPECT_EQ(with({{name, "1e-05"}}).pool().*field, 1ms) << name;
  }
  for (const char *name : {"reap_interval", "validation_timeout", "connect_timeout"}) {
    EXPECT_THAT(refusal_of({{name, "0"}}), HasSubstr("above 0"));
    EXPECT_THAT(refusal_of({{name, "off"}}), HasSubstr("finite"));
  }
  EXPECT_EQ(with({{"timeout", "0"}}).pool().timeout, 0s);
  EXPECT_EQ(with({{"timeout", "-1"}}).pool().timeout, kForever);
  EXPECT_EQ(with({{"max_waiting", "0"}}).pool().max_waiting, 0);
  EXPECT_EQ(with({{"max_waiting", "-1"}}).pool().max_waiting, INT64_MAX);
}

TEST(Options, InitSqlGathersWithinOneChangeAndReplacesTheLast) {
  const Options first = with({{"init_sql", "a"}, {"max_size", "2"}, {"INIT-SQL", "b"}});
  EXPECT_THAT(with({{"max_size", "3"}}, first).odbc().init_sql, ElementsAre("a", "b"));
  EXPECT_THAT(with({{"init_sql", "c"}}, first).odbc().init_sql, ElementsAre("c"));
  EXPECT_THAT(with({{"init_sql", " "}}, first).odbc().init_sql, ElementsAre());
  EXPECT_THAT(with({{"init_sql"}}, first).odbc().init_sql, ElementsAre());
}

TEST(Options, PrewarmFollowsMinSizeUnlessSet) {
  EXPECT_EQ(with({{"min_size", "5"}}).pool().prewarm, 5);
  const Options set = with({{"prewarm", "8"}});
  EXPECT_EQ(with({{"min_size", "5"}}, set).pool().prewarm, 8);
  EXPECT_EQ(with({{"max_size", "4"}}, set).pool().prewarm, 4);
  EXPECT_EQ(with({{"prewarm"}, {"min_size", "2"}}, set).pool().prewarm, 2);
}

TEST(Options, ARefusalNamesTheCauseAndTheFix) {
  const std::pair<Changes, const char *> cases[] = {
      {{{"maxsize", "1"}}, "unknown option `maxsize`; did you mean `max_size`?"},
      {{{"maximumPoolSize", "1"}}, "`max_size`?"},
      {{{"lifetime", "1"}}, "`max_lifetime`?"},
      {{{"timout", "1"}}, "`timeout`?"},
      {{{"username", "a"}}, "`user`?"},
      {{{"max_size", "0"}},
       "`max_size` cannot be \"0\": it must be a whole number from 1 to 100000"},
      {{{"max_size", "100001"}}, "from 1 to 100000"},
      {{{"max_size", "99999999999999999999"}}, "from 1 to 100000"},
      {{{"min_size", "1.5"}}, "whole number"},
      {{{"min_size", "11"}}, "`min_size` (11) is above `max_size` (10)"},
      {{{"prewarm", "11"}}, "`prewarm` (11) is above `max_size` (10)"},
      {{{"reap_fraction", "nan"}}, "from 0 to 1"},
      {{{"timeout", "-5"}}, "`timeout`"},
      {{{"autocommit", "maybe"}}, "true, yes"},
      {{{"isolation", "3"}}, "serializable"},
      {{{"name", std::string(129, 'a')}}, "128 bytes"},
      {{{"name", "a\nb"}}, "control character"},
      {{{"user", "a\0b"s}}, "NUL"},
      {{{"connection_string", " "}}, "`connection_string` is required"},
      {{{"password", ""}, {"password_file", "f"}}, "both set"},
      {Changes(1001, {"init_sql", "a"}), "at most 1000"}};
  for (const auto &[changes, wanted] : cases) {
    EXPECT_THAT(refusal_of(changes), HasSubstr(wanted));
  }
}

TEST(Options, ARefusalHoldsNoSecretAndIsShort) {
  const std::string huge = "hunter2" + std::string(2'000'000, 'x');
  const Assignment cases[] = {
      {"password", "hunter2\0"s},       {"connection_string", huge}, {"init_sql", huge},
      {"pasword", "hunter2"},           {"PWD=hunter2", "1"},        {huge, "1"},
      {"timeout", "DSN=a;PWD=hunter2"}, {"max_size", huge}};
  for (const Assignment &change : cases) {
    EXPECT_THAT(refusal_of({change}), testing::AllOf(Not("accepted"), Not(HasSubstr("hunter2"))));
  }
}

} // namespace
} // namespace forebay::manager
