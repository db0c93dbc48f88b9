/* Statements, cursors, transactions, timeouts and cancelling. */

#include "support.h"

#include <pthread.h>

enum { MANY_ROWS = 10000 };

static const char many_rows[] =
    "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 99) "
    "SELECT a.i * 100 + b.i FROM n a, n b ORDER BY 1";

TEST(rows_go_in_and_come_out) {
  create_items();
  const forebay_conn conn = borrow(pool_of_one());
  forebay_result *result = query(conn, "INSERT INTO items VALUES (?, ?), (2, NULL)",
                                 VALUES(INTEGER(1), TEXT("'); -- ?")));
  assert_true(result->affected == 2 && result->column_count == 0 && result->more == 0);
  fb.result_free(result);

  result = query(conn, "SELECT id, name FROM items ORDER BY id", NONE);
  give_back(conn);
  assert_true(result->struct_size >= sizeof *result && result->column_count == 2 &&
              result->row_count == 2);
  assert_string_equal(result->columns[1].name, "name");
  assert_string_equal(result->values[1].data, "'); -- ?");
  assert_true(result->values[2].integer == 2 && result->values[3].type == FOREBAY_NULL);
  fb.result_free(result);
}

TEST(only_the_given_length_of_the_text_is_read) {
  const forebay_conn conn = borrow(pool_of_one());
  forebay_result *result;
  OK(fb.execute(conn, "SELECT 1234", 9, NONE, FOREBAY_FOREVER, &result, &err));
  assert_int_equal(result->values[0].integer, 12);
  fb.result_free(result);
  give_back(conn);
}

TEST(a_long_result_comes_in_blocks_with_other_statements_between) {
  const forebay_conn conn = borrow(pool_of_one());
  forebay_result *result = query(conn, many_rows, NONE);
  const forebay_cursor first = result->more;
  const uint64_t shape = result->shape;
  int64_t rows = 0;
  while (result != NULL) {
    const forebay_cursor more = result->more;
    assert_int_equal(result->shape, shape);
    for (size_t row = 0; row < result->row_count; ++row) {
      assert_int_equal(result->values[row].integer, rows++);
    }
    fb.result_free(result);
    result = NULL;
    if (more != 0) {
      assert_int_equal(query_integer(conn, "SELECT 7"), 7);
      OK(fb.fetch(conn, more, &result, &err));
    }
  }
  assert_int_equal(rows, MANY_ROWS);
  assert_int_not_equal(first, 0);
  STALE(fb.fetch(conn, first, &result, &err));
  give_back(conn);
}

static forebay_cursor open_cursor(forebay_conn conn) {
  forebay_result *result = query(conn, many_rows, NONE);
  const forebay_cursor cursor = result->more;
  fb.result_free(result);
  assert_int_not_equal(cursor, 0);
  return cursor;
}

TEST(a_cursor_ends_when_closed_or_with_its_borrow) {
  const forebay_pool pool = pool_of_one();
  const forebay_conn conn = borrow(pool);
  const forebay_cursor closed = open_cursor(conn);
  const forebay_cursor left_open = open_cursor(conn);
  forebay_result *result;
  INVALID("NULL", fb.fetch(conn, closed, NULL, &err));
  OK(fb.cursor_close(conn, closed, &err));
  STALE(fb.fetch(conn, closed, &result, &err));
  assert_null(result);
  give_back(conn);

  const forebay_conn next = borrow(pool);
  open_cursor(next);
  open_cursor(next);
  STALE(fb.fetch(conn, left_open, &result, &err));
  STALE(fb.fetch(next, left_open, &result, &err));
  give_back(next);
}

TEST(a_database_error_has_its_class_and_words) {
  create_items();
  const forebay_conn conn = borrow(pool_of_one());
  const int32_t status = attempt(conn, "INSERT INTO items (id) VALUES (1), (1)");
  assert_memory_equal(fb.error_sqlstate(err), "23", 2);
  assert_int_not_equal(fb.error_native(err), 0);
  FAILS(FOREBAY_DATABASE_ERROR, "", status);
  OK(fb.rollback(conn, &err));
  FAILS(FOREBAY_DATABASE_ERROR, "nonesuch", attempt(conn, "SELECT * FROM nonesuch"));
  give_back(conn);
}

TEST(a_wrong_parameter_list_is_refused) {
  const forebay_conn conn = borrow(pool_of_one());
  INVALID("parameter", attempt(conn, "SELECT ?"));
  INVALID("parameter",
          fb.execute(conn, "SELECT ?", 8, VALUES(INTEGER(1), INTEGER(2)), 0, NULL, &err));
  INVALID("type", fb.execute(conn, "SELECT ?", 8, VALUES({.type = 99}), 0, NULL, &err));
  assert_int_equal(query_integer(conn, "SELECT 7"), 7);
  give_back(conn);
}

TEST(the_cache_counts_and_drops_the_least_recently_used) {
  const forebay_pool pool = ready_pool(OPTIONS({"max_size", "1"}, {"statement_cache", "2"}));
  const forebay_conn conn = borrow(pool);
  const char *texts[] = {"SELECT 1", "SELECT 2", "SELECT 1", "SELECT 3", "SELECT 1"};
  for (size_t index = 0; index < COUNT(texts); ++index) {
    OK(attempt(conn, texts[index]));
  }
  give_back(conn);
  assert_int_equal(stats_of(pool).cache_hits, 2);
  assert_int_equal(stats_of(pool).cache_misses, 3);
  assert_int_equal(stats_of(pool).cache_evictions, 1);
}

TEST(a_cached_statement_survives_a_schema_change) {
  create_items();
  const forebay_pool pool = pool_of_one();
  for (size_t columns = 2; columns <= 3; ++columns) {
    const forebay_conn conn = borrow(pool);
    forebay_result *result = query(conn, "SELECT * FROM items", NONE);
    assert_int_equal(result->column_count, columns);
    fb.result_free(result);
    give_back(conn);
    OK(attempt(observer(), columns == 2 ? "ALTER TABLE items ADD extra int" : "DROP TABLE items"));
  }
}

TEST(work_lasts_only_if_committed) {
  create_items();
  const forebay_pool pool = pool_of_one();
  forebay_conn conn = borrow(pool);
  OK(attempt(conn, "INSERT INTO items (id) VALUES (1)"));
  OK(fb.rollback(conn, &err));
  OK(attempt(conn, "INSERT INTO items (id) VALUES (2)"));
  assert_int_equal(committed_items(), 0);
  OK(fb.commit(conn, FOREBAY_POOL_DEFAULT, &err));
  OK(attempt(conn, "INSERT INTO items (id) VALUES (3)"));
  give_back(conn);
  conn = borrow(pool);
  OK(fb.commit(conn, PATIENCE_MS, &err));
  give_back(conn);
  assert_int_equal(committed_items(), 1);
}

static int32_t autocommit_of(forebay_conn conn) {
  int32_t on = -1;
  OK(fb.conn_autocommit(conn, &on, &err));
  return on;
}

TEST(autocommit_is_switched_for_one_borrow) {
  create_items();
  const forebay_pool pool = pool_of_one();
  forebay_conn conn = borrow(pool);
  OK(attempt(conn, "INSERT INTO items (id) VALUES (1)"));
  OK(fb.conn_set_autocommit(conn, 1, &err));
  assert_true(autocommit_of(conn) == 1 && committed_items() == 1);
  OK(attempt(conn, "INSERT INTO items (id) VALUES (2)"));
  give_back(conn);
  conn = borrow(pool);
  assert_int_equal(autocommit_of(conn), 0);
  OK(attempt(conn, "INSERT INTO items (id) VALUES (3)"));
  give_back(conn);
  assert_int_equal(committed_items(), 2);
}

TEST(a_return_at_once_loses_no_work_and_ends_no_cursor) {
  create_items();
  const forebay_pool pool = pool_of_one();
  forebay_conn conn = borrow(pool);
  OK(attempt(conn, "INSERT INTO items (id) VALUES (1)"));
  FAILS(FOREBAY_WOULD_BLOCK, "", fb.try_release(conn, &err));
  OK(fb.commit(conn, PATIENCE_MS, &err));
  EVENTUALLY(fb.try_release(conn, NULL) == FOREBAY_OK);
  assert_dead(conn);

  conn = borrow(pool);
  OK(fb.conn_set_autocommit(conn, 1, &err));
  const forebay_cursor cursor = open_cursor(conn);
  FAILS(FOREBAY_WOULD_BLOCK, "", fb.try_release(conn, &err));
  OK(fb.cursor_close(conn, cursor, &err));
  OK(attempt(conn, "BEGIN"));
  OK(attempt(conn, "INSERT INTO items (id) VALUES (2)"));
  FAILS(FOREBAY_WOULD_BLOCK, "", fb.try_release(conn, &err));
  OK(fb.commit(conn, PATIENCE_MS, &err));
  give_back(conn);
  assert_int_equal(committed_items(), 2);
}

TEST(a_query_ends_at_its_own_timeout_or_the_pools) {
  const forebay_pool pool = pool_of_one();
  const int64_t start = now_ms();
  forebay_conn conn = borrow(pool);
  FAILS(FOREBAY_QUERY_TIMEOUT, "",
        fb.execute(conn, db->endless_query, strlen(db->endless_query), NONE, 50, NULL, &err));
  give_back(conn);
  OK(fb.pool_configure(pool, OPTIONS({"query_timeout", "50ms"}), &err));
  conn = borrow(pool);
  FAILS(FOREBAY_QUERY_TIMEOUT, "", attempt(conn, db->endless_query));
  give_back(conn);
  assert_in_range(now_ms() - start, 99, PATIENCE_MS);
  assert_true(echoes(pool, 7));
}

struct runner {
  pthread_t thread;
  forebay_conn conn;
  int32_t status; /* FOREBAY_OK until the query ends */
};

static void *run_endless_query(void *argument) {
  struct runner *runner = argument;
  const int32_t status = fb.execute(runner->conn, db->endless_query, strlen(db->endless_query),
                                    NONE, 2 * PATIENCE_MS, NULL, NULL);
  __atomic_store_n(&runner->status, status, __ATOMIC_SEQ_CST);
  return NULL;
}

/* Static, as the thread would outlive a test that failed. */
static struct runner *start_runner(forebay_conn conn) {
  static struct runner runner;
  runner = (struct runner){.conn = conn};
  assert_int_equal(pthread_create(&runner.thread, NULL, run_endless_query, &runner), 0);
  return &runner;
}

TEST(another_thread_cancels_a_query) {
  const forebay_pool pool = pool_of_one();
  const forebay_conn conn = borrow(pool);
  OK(fb.conn_cancel(conn, &err));
  assert_int_equal(query_integer(conn, "SELECT 7"), 7);
  struct runner *runner = start_runner(conn);
  /* A cancel that comes before the call does nothing. */
  EVENTUALLY(fb.conn_cancel(conn, NULL) == FOREBAY_OK &&
             __atomic_load_n(&runner->status, __ATOMIC_SEQ_CST) != FOREBAY_OK);
  pthread_join(runner->thread, NULL);
  assert_int_equal(runner->status, FOREBAY_CANCELLED);
  give_back(conn);
  assert_true(echoes(pool, 7));
}

TEST(a_return_stops_a_running_query_on_the_server) {
  const forebay_pool pool = pool_of_one();
  const forebay_conn conn = borrow(pool);
  const char *count_running =
      about_session(db->count_endless_queries, query_integer(conn, db->session_id));
  struct runner *runner = start_runner(conn);
  EVENTUALLY(query_integer(observer(), count_running) == 1);
  give_back(conn);
  pthread_join(runner->thread, NULL);
  assert_true(runner->status == FOREBAY_CANCELLED || runner->status == FOREBAY_STALE_HANDLE);
  EVENTUALLY(query_integer(observer(), count_running) == 0);
  assert_true(echoes(pool, 7));
}

int run_statement_tests(void) {
  const struct CMUnitTest cases[] = {
      CASE(rows_go_in_and_come_out),
      CASE(only_the_given_length_of_the_text_is_read),
      CASE(a_long_result_comes_in_blocks_with_other_statements_between),
      CASE(a_cursor_ends_when_closed_or_with_its_borrow),
      CASE(a_database_error_has_its_class_and_words),
      CASE(a_wrong_parameter_list_is_refused),
      CASE(the_cache_counts_and_drops_the_least_recently_used),
      CASE(a_cached_statement_survives_a_schema_change),
      CASE(work_lasts_only_if_committed),
      CASE(autocommit_is_switched_for_one_borrow),
      CASE(a_return_at_once_loses_no_work_and_ends_no_cursor),
      CASE(a_query_ends_at_its_own_timeout_or_the_pools),
      CASE(another_thread_cancels_a_query),
  };
  const struct CMUnitTest server_cases[] = {
      CASE(a_return_stops_a_running_query_on_the_server),
  };
  return RUN(cases) + RUN_ON_SERVERS(server_cases);
}
