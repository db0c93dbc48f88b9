#include "link_rig.h"

#include "odbc/link/decimal.h"
#include "odbc/link/input.h"
#include "odbc/link/temporal.h"
#include "pool/text.h"

#include <bit>
#include <cmath>
#include <limits>
#include <random>

namespace forebay::odbc::rig {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr int64_t kMoment = 1'709'210'096'123'456; // 2024-02-29 12:34:56.123456
constexpr int64_t kFirstDay = -719'162;
constexpr int64_t kLastDay = 2'932'896;

struct LinkValues : OnEach {
  std::string either(const char *mariadb, const char *others) const {
    return database == Database::mariadb ? mariadb : others;
  }
  std::string blob() const {
    return database == Database::sqlite ? "blob" : either("longblob", "bytea");
  }

  void expect_round_trip(const std::string &column_type, const Values &values) {
    db->link->drop_plans();
    db->link->run("drop table if exists t");
    db->link->run(text("create table t (id integer, v {})", column_type));
    Texts sent;
    for (const forebay_value &one : values) {
      db->query("insert into t values (?, ?)", {integer(sent.size()), one});
      sent.push_back(show(one));
    }
    db->query("insert into t values (?, ?)", {integer(sent.size()), value(FOREBAY_NULL)});
    sent.emplace_back("null");
    EXPECT_EQ(db->thrice("select v from t order by id"), sent) << column_type;
  }
};

INSTANTIATE_TEST_SUITE_P(Each, LinkValues,
                         testing::Values(Database::postgresql, Database::mariadb, Database::sqlite,
                                         Database::generic),
                         testing::PrintToStringParamName());

TEST_P(LinkValues, IntegersKeepAll64Bits) {
  expect_round_trip("bigint", {integer(0), integer(-1), integer((1LL << 40) + 5),
                               integer(INT64_MAX), integer(INT64_MIN), integer(INT32_MIN)});
}

TEST_P(LinkValues, DoublesAreExact) {
  std::mt19937_64 random(1);
  Values values{real(0.1 + 0.2), real(1e308), real(-5e-300)};
  while (values.size() < 60)
    if (const auto number = std::bit_cast<double>(random()); std::isnormal(number))
      values.push_back(real(number));
  expect_round_trip("double precision", values);
}

TEST_P(LinkValues, BooleansComeBack) {
  db->link->run("create table t (v boolean)");
  for (const int truth : {0, 1})
    db->query("insert into t values (?)", {value(FOREBAY_BOOLEAN, truth)});
  const std::string type = either("int", "bool");
  EXPECT_THAT(db->thrice("select v from t order by v"), ElementsAre(type + " 0", type + " 1"));
}

TEST_P(LinkValues, TextAndBytesOfEverySizeComeWhole) {
  Texts texts{"é😀\r\n\n", "it's \\' ? -- {fn x}", "X'41'", "2024-02-29"};
  for (const size_t size : {0, 39, 40, 510, 511, 512, 513, 3, 4001, 100'000, 1, 2'000'000})
    texts.push_back(std::string(size, 'a').replace(size / 2, 1, size > 0 ? "b" : ""));
  for (const int32_t type : {FOREBAY_TEXT, FOREBAY_BYTES}) {
    if (type == FOREBAY_BYTES)
      texts.insert(texts.end(), {"\0\xff\0"s, std::string(700, '\0')});
    Values values;
    for (const std::string &one : texts)
      values.push_back(data(type, one));
    expect_round_trip(type == FOREBAY_TEXT ? either("longtext charset utf8mb4", "text") : blob(),
                      values);
  }
}

TEST_P(LinkValues, DecimalsKeepTheirDigits) {
  expect_round_trip("decimal(15,2)",
                    {data(FOREBAY_DECIMAL, "-12.50"), data(FOREBAY_DECIMAL, "0.00"),
                     data(FOREBAY_DECIMAL, "0.07"), data(FOREBAY_DECIMAL, "1234567890123.45")});
  const forebay_value wide = data(FOREBAY_DECIMAL, "1234567890123456789012345678.0123456789");
  if (database == Database::sqlite)
    EXPECT_EQ(db->failure("select ?", {wide}).status, FOREBAY_DATA_ERROR);
  else
    expect_round_trip("decimal(38,10)", {wide});
}

TEST_P(LinkValues, DatesAndTimesKeepTheirMicroseconds) {
  expect_round_trip("date", {value(FOREBAY_DATE, 19'782), value(FOREBAY_DATE, -1),
                             value(FOREBAY_DATE, kFirstDay), value(FOREBAY_DATE, kLastDay)});
  expect_round_trip("time(6)", {value(FOREBAY_TIME, 0), value(FOREBAY_TIME, 45),
                                value(FOREBAY_TIME, kMicrosPerDay - 1)});
  expect_round_trip(either("datetime(6)", "timestamp"),
                    {value(FOREBAY_TIMESTAMP, kMoment), value(FOREBAY_TIMESTAMP, -1),
                     value(FOREBAY_TIMESTAMP, kFirstDay * kMicrosPerDay),
                     value(FOREBAY_TIMESTAMP, (kLastDay + 1) * kMicrosPerDay - kMicrosPerSecond),
                     value(FOREBAY_TIMESTAMP, (kLastDay + 1) * kMicrosPerDay - 1)});
}

TEST_P(LinkValues, InstantsComeBackOrAreRefused) {
  const forebay_value instant = value(FOREBAY_INSTANT, kMoment);
  if (database == Database::postgresql || database == Database::sqlite)
    expect_round_trip("timestamp with time zone", {instant, instant});
  else
    EXPECT_EQ(db->failure("select ?", {instant}).status, FOREBAY_DATA_ERROR);
}

TEST_P(LinkValues, MalformedParametersAreRefusedByNumber) {
  for (const forebay_value &bad :
       {string("\xff"), data(FOREBAY_DECIMAL, "1; drop"), data(FOREBAY_DECIMAL, ""),
        value(FOREBAY_BOOLEAN, 2), value(FOREBAY_DATE, kLastDay + 1),
        value(FOREBAY_TIMESTAMP, INT64_MIN)}) {
    const Error error = db->failure("select ?, ?", {integer(1), bad});
    EXPECT_EQ(error.status, FOREBAY_DATA_ERROR) << show(bad);
    EXPECT_THAT(error.message, HasSubstr("parameter 2"));
  }
  EXPECT_EQ(db->failure("select ?", {value(99)}).status, FOREBAY_INVALID_ARGUMENT);
  EXPECT_EQ(db->failure("select ?", {{.type = FOREBAY_TEXT, .size = 1}}).status,
            FOREBAY_INVALID_ARGUMENT);
}

TEST_P(LinkValues, ManyRowsAndManyColumnsComeInOrder) {
  const Texts rows =
      db->thrice("with recursive n(i) as (select 0 union all select i + 1 from n where i < 99) "
                 "select a.i * 100 + b.i, case when b.i = 50 then '" +
                 std::string(600, 'x') + "' else 'y' end from n a, n b order by 1");
  ASSERT_EQ(rows.size(), 20'000);
  EXPECT_LT(db->first_block->row_count, 10'000);
  for (size_t row = 0; row < 10'000; ++row) {
    ASSERT_EQ(rows[2 * row], text("int {}", row));
    ASSERT_EQ(rows[2 * row + 1], "text " + (row % 100 == 50 ? std::string(600, 'x') : "y"));
  }

  std::string wide = "select 'first'";
  for (int column = 1; column < 500; ++column)
    wide += text(", 'c{}'", column);
  EXPECT_EQ(db->thrice(wide).at(499), "text c499");
}

using PostgresqlValues = On<Database::postgresql>;

TEST_F(PostgresqlValues, ParametersKeepTheirTypesInAPlan) {
  for (const forebay_value &one :
       {integer(1LL << 40), integer(INT32_MIN), real(1.5), real(-INFINITY), real(NAN),
        value(FOREBAY_BOOLEAN, 1), data(FOREBAY_BYTES, "a"), data(FOREBAY_DECIMAL, "NaN"),
        value(FOREBAY_DATE, 3), value(FOREBAY_INSTANT, kMoment), string("a"), value(FOREBAY_NULL)})
    EXPECT_THAT(db->thrice("select ?", {one}), ElementsAre(show(one)));
  EXPECT_THAT(db->thrice("select 1 = ?, 1 + ?, repeat('a', ?), ?",
                         {integer(1LL << 40), real(1.5), integer(2), value(FOREBAY_UNSIGNED, -1)}),
              ElementsAre("bool 0", "float 2.5", "text aa", "decimal 18446744073709551615"));
  EXPECT_THAT(db->thrice("select ? is null", {string("a")}), ElementsAre("bool 0"));
}

TEST_F(PostgresqlValues, WhatTheDriverWouldChangeRaises) {
  EXPECT_EQ(db->failure("select ?", {string("a\0b"s)}).status, FOREBAY_DATA_ERROR);
  for (const char *literal :
       {"timestamp 'infinity'", "timestamp '-infinity'", "timestamptz 'infinity'",
        "date 'infinity'", "date '-infinity'", "date '12345-01-02'", "timestamp '12345-01-02'",
        "timestamp '0044-03-15 BC'", "timestamptz '0044-03-15 BC'", "date '0044-03-15 BC'",
        "date '2024-02-28 BC'", "timestamp '2024-02-28 01:02:03.5 BC'",
        "timestamptz '2024-02-28 01:02:03.5 BC'"})
    EXPECT_EQ(db->failure(text("select null union all select {}", literal)).status,
              FOREBAY_DATA_ERROR)
        << literal;
}

TEST_F(PostgresqlValues, OtherTypesComeAsTheServerPrintsThem) {
  EXPECT_THAT(db->thrice("select 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::uuid, 0.1::float4, "
                         "'{1,2}'::int[], '01:02:03+02'::timetz, 4294967295::oid, "
                         "repeat('9', 100)::numeric"),
              ElementsAre("uuid a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "float 0.1", "text {1,2}",
                          "text 01:02:03+02", "int 4294967295",
                          "decimal " + std::string(100, '9')));
  const Texts money = db->thrice("select 1234.56::money, 1234.56::money::text");
  EXPECT_EQ(money[0], money[1]);
}

TEST_F(PostgresqlValues, InstantsAreRightInAnyZone) {
  const Values moment{value(FOREBAY_INSTANT, kMoment)};
  for (const char *zone : {"UTC", "Asia/Kolkata", "America/New_York"}) {
    db->query(text("set time zone '{}'", zone));
    EXPECT_THAT(db->thrice("select ?, null::timestamptz", moment),
                ElementsAre(show(moment[0]), "null"));
  }
  // The hour that New York repeats, and a time when its offset had seconds.
  EXPECT_THAT(db->thrice("select timestamptz '2024-11-03 05:30Z', timestamptz '2024-11-03 06:30Z', "
                         "timestamptz '1800-01-01 00:00Z'"),
              ElementsAre("instant 1730611800000000", "instant 1730615400000000",
                          "instant -5364662400000000"));
  EXPECT_EQ(db->failure("select timestamptz '9999-12-31 23:00'").status, FOREBAY_DATA_ERROR);
  EXPECT_THAT(db->query("select timestamptz '2024-11-03 07:00Z', timestamptz '2024-03-10 07:00Z'"),
              ElementsAre("instant 1730617200000000", "instant 1710054000000000"));
  db->link->run("reset all");
  db->link->note_reset();
  EXPECT_THAT(db->thrice("select ?", moment), ElementsAre(show(moment[0])));
}

using MariadbValues = On<Database::mariadb>;

TEST_F(MariadbValues, ParametersKeepTheirTypes) {
  const std::string with_nul = "a\0b"s;
  for (const forebay_value &one :
       {value(FOREBAY_UNSIGNED, -1), integer(-1), real(0.1), string(with_nul),
        data(FOREBAY_DECIMAL, "0.10"), data(FOREBAY_DECIMAL, "12345678901234567890.123"),
        value(FOREBAY_DATE, 3), value(FOREBAY_TIME, -100 * kMicrosPerHour - 5),
        value(FOREBAY_TIMESTAMP, kMoment)})
    EXPECT_THAT(db->thrice("select ?", {one}), ElementsAre(show(one)));
  EXPECT_THAT(
      db->thrice("select 0.2 + ?, cast(1.2345678 as float)", {data(FOREBAY_DECIMAL, "1E-1")}),
      ElementsAre("decimal 0.3", "float 1.2345678"));
}

TEST_F(MariadbValues, WhatCannotCrossRaises) {
  const std::string too_wide(66, '9');
  for (const forebay_value &bad :
       {real(NAN), real(INFINITY), data(FOREBAY_DECIMAL, too_wide), data(FOREBAY_DECIMAL, "1e-39"),
        data(FOREBAY_DECIMAL, "NaN"), value(FOREBAY_TIME, 839 * kMicrosPerHour)})
    EXPECT_EQ(db->failure("select ?", {bad}).status, FOREBAY_DATA_ERROR) << show(bad);
  for (const char *zero : {"'0000-00-00' as datetime", "'2024-00-01' as datetime",
                           "'0000-00-00' as date", "'2024-00-01' as date"})
    EXPECT_EQ(db->failure(text("select cast({})", zero)).status, FOREBAY_DATA_ERROR) << zero;
}

using SqliteValues = On<Database::sqlite>;

TEST_F(SqliteValues, EachValueKeepsItsOwnType) {
  db->link->run("create table t (i integer, d date, b boolean, n numeric, u)");
  const std::string with_nul = "a\0b"s;
  for (const forebay_value &one : {string(with_nul), data(FOREBAY_BYTES, "A"), string("")}) {
    db->link->run("delete from t");
    db->query("insert into t values (?1, ?1, ?1, ?1, ?1)", {one});
    EXPECT_THAT(db->query("select * from t"),
                testing::AllOf(testing::SizeIs(5), testing::Each(show(one))));
  }
  EXPECT_THAT(
      db->query("update t set i = 1.5, d = '2024-02-30', b = 2, n = 1e23 returning i, d, b"),
      ElementsAre("float 1.5", "text 2024-02-30", "int 2"));
  EXPECT_THAT(db->query("select n from t"), ElementsAre("decimal 1" + std::string(23, '0')));
}

TEST_F(SqliteValues, ReturningKeepsDeclaredTypes) {
  db->link->run("create table t (id integer, d date, n decimal(5,2))");
  EXPECT_THAT(db->thrice("insert into t values (1, ?, ?) returning n, d",
                         {value(FOREBAY_DATE, 3), data(FOREBAY_DECIMAL, "1.50")}),
              ElementsAre("decimal 1.50", "date 3"));
}

TEST_F(SqliteValues, WhatCannotCrossRaises) {
  for (const forebay_value &bad : {real(NAN), value(FOREBAY_UNSIGNED, -1)})
    EXPECT_EQ(db->failure("select ?", {bad}).status, FOREBAY_DATA_ERROR);
  EXPECT_EQ(db->failure("select cast(x'ff' as text)").status, FOREBAY_DATA_ERROR);
}

TEST(ValueTexts, Utf8IsCheckedPastNulsAndAcrossChunks) {
  for (const std::string &good : {"é\0😀"s, std::string(1023, 'a') + "😀"})
    EXPECT_TRUE(is_utf8(good));
  for (const std::string &bad :
       {"é\0\xff"s, "\xed\xa0\x80"s, "\xc0\x80"s, "a\xe2\x82"s, "\xc3\0a"s, "\xf4\x90\x80\x80"s})
    EXPECT_FALSE(is_utf8(bad)) << testing::PrintToString(bad);
}

TEST(ValueTexts, TimestampsSurviveFormatting) {
  std::mt19937_64 random(2);
  std::uniform_int_distribution<int64_t> any(kFirstDay * kMicrosPerDay, kLastDay * kMicrosPerDay);
  ShortText buffer;
  EXPECT_EQ(format_temporal(value(FOREBAY_INSTANT, kMoment), buffer),
            "2024-02-29 12:34:56.123456+00:00");
  EXPECT_EQ(parse_instant("2024-02-29T14:04:56.123456000+01:30"), kMoment);
  EXPECT_EQ(parse_timestamp("2024-02-29 12:34:56.1234567"), std::nullopt);
  for (int round = 0; round < 2000; ++round) {
    const int64_t moment = any(random);
    ASSERT_EQ(parse_timestamp(format_temporal(value(FOREBAY_TIMESTAMP, moment), buffer)), moment);
  }
}

TEST(ValueTexts, DecimalsLoseTheirExponents) {
  for (const auto &[written, plain] : {std::pair{"1E+3", "1000.0"},
                                       {"-1.25e-2", "-0.0125"},
                                       {"000", "0.0"},
                                       {".50", "0.5"},
                                       {"+7.", "7.0"}})
    EXPECT_EQ(Decimal::parse(written).value_or(Decimal{.digits = "9"}).plain(1), plain);
  for (const char *bad : {".", "1e", "1e99999999999", "--1", "1 "})
    EXPECT_FALSE(Decimal::parse(bad)) << bad;
}

} // namespace
} // namespace forebay::odbc::rig
