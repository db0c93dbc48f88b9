/* Further results, messages, and what a driver offers apart from statements. */

#include "support.h"

#include <sqlext.h>

static int is(const char *name) { return strcmp(db->name, name) == 0; }

TEST(further_results) {
  forebay_result *first = query(
      observer(), is("mariadb") ? "BEGIN NOT ATOMIC SELECT 1; SELECT 2; END" : "SELECT 1; SELECT 2",
      NONE);
  assert_int_equal(first->total_rows, 1);
  assert_true(first->results_left > 0);
  forebay_result *second = fb.result_next(first);
  assert_null(fb.result_next(first));
  assert_int_equal(first->values[0].integer, 1);
  fb.result_free(first);
  assert_int_equal(second->values[0].integer, 2);
  fb.result_free(second);
  assert_null(fb.result_next(NULL));
}

TEST(messages) {
  forebay_result *result = query(
      observer(), is("postgresql") ? "DO $$ BEGIN RAISE NOTICE 'mind'; END $$" : "SELECT 1", NONE);
  assert_int_equal(result->message_count, is("postgresql"));
  if (is("postgresql")) {
    assert_non_null(strstr(result->messages[0].text, "mind"));
  }
  fb.result_free(result);
}

TEST(drivers_and_data_sources) {
  forebay_result *result = NULL;
  OK(fb.drivers(&result, &err));
  size_t found = 0;
  for (size_t row = 0; row < result->row_count; ++row) {
    found += strcmp(result->values[2 * row].data, "SQLite3") == 0;
  }
  assert_int_equal(found, 1);
  fb.result_free(result);
  OK(fb.data_sources(&result, &err));
  assert_int_equal(result->column_count, 2);
  fb.result_free(result);
  INVALID("result", fb.drivers(NULL, &err));
}

static int32_t effect_of(const char *sql) {
  int32_t effect = -1;
  OK(fb.statement_effect(observer(), sql, strlen(sql), &effect, &err));
  return effect;
}

TEST(effects) {
  assert_int_equal(effect_of("SELECT unheard_of()"), FOREBAY_EFFECT_UNKNOWN);
  assert_int_equal(effect_of("COMMIT"), FOREBAY_EFFECT_LASTING);
  assert_int_equal(effect_of("DROP TABLE items"),
                   is("mariadb") ? FOREBAY_EFFECT_LASTING : FOREBAY_EFFECT_UNKNOWN);
  int32_t effect = 0;
  INVALID("sql", fb.statement_effect(observer(), NULL, 0, &effect, &err));
  INVALID("effect", fb.statement_effect(observer(), "", 0, NULL, &err));
}

TEST(catalog) {
  create_items();
  const forebay_value names[] = {{FOREBAY_NULL}, {FOREBAY_NULL}, TEXT("items"), {FOREBAY_NULL}};
  forebay_result *result = NULL;
  OK(fb.catalog(observer(), SQL_API_SQLPRIMARYKEYS, names, 3, 0, &result, &err));
  assert_int_equal(result->row_count, 1);
  assert_string_equal(result->values[3].data, "id");
  fb.result_free(result);
  INVALID("takes 3", fb.catalog(observer(), SQL_API_SQLPRIMARYKEYS, names, 4, 0, &result, &err));
  INVALID("more than 2", fb.catalog(observer(), SQL_API_SQLTABLES, names, 2, 0, &result, &err));
  INVALID("integer", fb.catalog(observer(), SQL_API_SQLGETTYPEINFO, names, 1, 0, &result, &err));
  INVALID("catalog function", fb.catalog(observer(), SQL_API_SQLFETCH, names, 1, 0, &result, &err));
  assert_null(result);
}

TEST(info) {
  forebay_result *result = NULL;
  OK(fb.conn_info(observer(), SQL_SEARCH_PATTERN_ESCAPE, &result, &err));
  assert_string_equal(result->values[0].data, "\\");
  fb.result_free(result);
  INVALID("information types", fb.conn_info(observer(), SQL_DRIVER_HSTMT, &result, &err));
}

TEST(an_attribute_ends_with_its_borrow) {
  create_items();
  const forebay_pool pool = pool_of_one();
  const forebay_value read_only = INTEGER(SQL_MODE_READ_ONLY);
  forebay_conn conn = borrow(pool);
  OK(fb.conn_set_attribute(conn, SQL_ATTR_ACCESS_MODE, &read_only, &err));
  FAILS(FOREBAY_DATABASE_ERROR, "", attempt(conn, "INSERT INTO items (id) VALUES (1)"));
  give_back(conn);
  STALE(fb.conn_set_attribute(conn, SQL_ATTR_ACCESS_MODE, &read_only, &err));
  conn = borrow(pool);
  OK(attempt(conn, "INSERT INTO items (id) VALUES (1)"));
  FAILS(FOREBAY_TRANSACTION_OPEN, "",
        fb.conn_set_attribute(conn, SQL_ATTR_ACCESS_MODE, &read_only, &err));
  give_back(conn);
}

int run_driver_tests(void) {
  const struct CMUnitTest cases[] = {
      CASE(further_results), CASE(messages), CASE(drivers_and_data_sources),          CASE(effects),
      CASE(catalog),         CASE(info),     CASE(an_attribute_ends_with_its_borrow),
  };
  return RUN(cases);
}
