/* Values come back as they went in. */

#include "support.h"

#define SIZED(kind, literal)                                                                       \
  { .type = (kind), .data = (literal), .size = sizeof(literal) - 1 }

static void assert_same(const forebay_value *got, const forebay_value *sent) {
  assert_int_equal(got->type, sent->type);
  if (sent->type == FOREBAY_FLOAT) {
    assert_memory_equal(&got->real, &sent->real, sizeof sent->real);
  } else if (sent->data != NULL) {
    assert_int_equal(got->size, sent->size);
    assert_memory_equal(got->data, sent->data, sent->size);
    assert_int_equal(got->data[got->size], '\0');
  } else if (sent->type != FOREBAY_NULL) {
    assert_int_equal(got->integer, sent->integer);
  }
}

static void store_and_read(forebay_conn conn, const forebay_value *value) {
  OK(attempt(conn, "DELETE FROM kept"));
  fb.result_free(query(conn, "INSERT INTO kept VALUES (?)", value, 1));
  forebay_result *result = query(conn, "SELECT v FROM kept", NONE);
  assert_int_equal(result->row_count, 1);
  assert_same(result->values, value);
  fb.result_free(result);
}

/* Passes each value, and a null, through a column of the type. */
static void round_trip(const char *type, const forebay_value *values, size_t count) {
  char create[64];
  snprintf(create, sizeof create, "CREATE TABLE kept (v %s)", type);
  OK(attempt(observer(), "DROP TABLE IF EXISTS kept"));
  OK(attempt(observer(), create));
  store_and_read(observer(), &(forebay_value){FOREBAY_NULL});
  for (size_t index = 0; index < count; ++index) {
    store_and_read(observer(), &values[index]);
  }
}

TEST(integers) { round_trip("bigint", VALUES(INTEGER(0), INTEGER(INT64_MIN), INTEGER(INT64_MAX))); }

TEST(floats) {
  round_trip("double precision", VALUES({FOREBAY_FLOAT, .real = 0.1 + 0.2},
                                        {FOREBAY_FLOAT, .real = -1.7976931348623157e308}));
}

TEST(texts) {
  round_trip("text",
             VALUES(TEXT(""), TEXT(" a\r\n\\'\" "), TEXT("gr\xc3\xbc\xc3\x9f \xf0\x9f\x8c\x8a")));
}

TEST(bytes) {
  enum { LARGE = 1 << 20 };
  static char large[LARGE];
  for (size_t index = 0; index < LARGE; ++index) {
    large[index] = (char)(index % 251);
  }
  round_trip(db->bytes_type, VALUES(SIZED(FOREBAY_BYTES, ""), SIZED(FOREBAY_BYTES, "\0\xff'"),
                                    {FOREBAY_BYTES, .data = large, .size = LARGE}));
}

TEST(booleans) {
  round_trip(db->boolean_type,
             VALUES({FOREBAY_BOOLEAN, .integer = 0}, {FOREBAY_BOOLEAN, .integer = 1}));
}

TEST(dates) {
  round_trip("date", VALUES({FOREBAY_DATE, .integer = -1}, {FOREBAY_DATE, .integer = 19782}));
}

TEST(times) {
  round_trip("time(6)",
             VALUES({FOREBAY_TIME, .integer = 0}, {FOREBAY_TIME, .integer = 86399999999}));
}

TEST(timestamps) {
  round_trip(db->timestamp_type, VALUES({FOREBAY_TIMESTAMP, .integer = -1},
                                        {FOREBAY_TIMESTAMP, .integer = 1709210096123456}));
}

TEST(uuids) {
  const forebay_value uuid = SIZED(FOREBAY_UUID, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11");
  const forebay_value cut = SIZED(FOREBAY_UUID, "a0eebc99");
  FAILS(FOREBAY_DATA_ERROR, "UUID", fb.execute(observer(), "SELECT ?", 8, &cut, 1, 0, NULL, &err));
  if (strcmp(db->name, "mariadb") != 0) { /* which describes the column as text */
    round_trip("uuid", &uuid, 1);
  }
}

TEST(decimals) {
  round_trip("decimal(38, 10)",
             VALUES(SIZED(FOREBAY_DECIMAL, "-1234567890123456789012345678.0123456780")));
}

int run_value_tests(void) {
  const struct CMUnitTest cases[] = {
      CASE(integers), CASE(floats), CASE(texts),      CASE(bytes), CASE(booleans),
      CASE(dates),    CASE(times),  CASE(timestamps), CASE(uuids),
  };
  const struct CMUnitTest server_cases[] = {
      CASE(decimals),
  };
  return RUN(cases) + RUN_ON_SERVERS(server_cases);
}
