/* Borrowing, waiting and the raw handle. */

#include "support.h"

#include <pthread.h>
#include <sql.h>

static int32_t is_new(forebay_conn conn) {
  int32_t flag = -1;
  OK(fb.conn_id(conn, NULL, &flag, &err));
  return flag;
}

TEST(a_connection_is_lent_again_unless_discarded) {
  const forebay_pool pool = pool_of_one();
  const forebay_conn first = borrow(pool);
  const uint64_t id = id_of(first);
  assert_int_equal(is_new(first), 1);
  OK(fb.conn_check(first, &err));
  give_back(first);

  const forebay_conn second = borrow(pool);
  assert_true(second != first && id_of(second) == id && is_new(second) == 0);
  OK(fb.discard(second, &err));

  const forebay_conn third = borrow(pool);
  assert_true(id_of(third) != id && is_new(third) == 1);
  give_back(third);
}

TEST(a_timeout_says_who_holds_the_connections) {
  const forebay_pool pool = pool_of_one();
  forebay_request request = within(PATIENCE_MS);
  forebay_conn held;
  forebay_conn conn = 1;
  request.site = fb.site_register("report.c:7");
  assert_int_equal(fb.site_register("report.c:7"), request.site);
  OK(fb.acquire(pool, &request, &held, &err));

  request = within(0);
  FAILS(FOREBAY_TIMEOUT, "report.c:7", fb.acquire(pool, &request, &conn, &err));
  assert_int_equal(conn, 0);
  request = within(50);
  const int64_t start = now_ms();
  FAILS(FOREBAY_TIMEOUT, "report.c:7", fb.acquire(pool, &request, &conn, &err));
  assert_in_range(now_ms() - start, 49, PATIENCE_MS / 2);
  assert_int_equal(stats_of(pool).timeouts, 2);
  give_back(held);
}

TEST(try_acquire_neither_waits_nor_connects) {
  const forebay_pool pool = ready_pool(OPTIONS({"validate_after", "off"}));
  forebay_conn held;
  forebay_conn conn;
  EVENTUALLY(fb.try_acquire(pool, NULL, &held, NULL) == FOREBAY_OK);
  FAILS(FOREBAY_WOULD_BLOCK, "", fb.try_acquire(pool, NULL, &conn, &err));
  const forebay_stats stats = stats_of(pool);
  assert_true(stats.timeouts == 0 && stats.opening == 0 && stats.opened == 1);
  give_back(held);
}

struct calls {
  int outcomes;
  int destructions;
};

static void count_outcome(void *context) {
  __sync_add_and_fetch(&((struct calls *)context)->outcomes, 1);
}
static void count_destruction(void *context) {
  __sync_add_and_fetch(&((struct calls *)context)->destructions, 1);
}
static int read_count(int *count) { return __sync_add_and_fetch(count, 0); }

static forebay_wait join_queue(forebay_pool pool) {
  forebay_wait wait;
  OK(fb.wait_start(pool, NULL, NULL, NULL, NULL, &wait, &err));
  return wait;
}

static forebay_conn finish(forebay_wait wait) {
  forebay_conn conn;
  OK(fb.wait_finish(wait, PATIENCE_MS, &conn, &err));
  return conn;
}

TEST(a_wait_calls_back_once) {
  static struct calls calls;
  calls = (struct calls){0};
  const forebay_pool pool = pool_of_one();
  forebay_conn conn;
  const forebay_conn held = borrow(pool);
  forebay_wait wait;
  OK(fb.wait_start(pool, NULL, count_outcome, &calls, count_destruction, &wait, &err));
  FAILS(FOREBAY_WOULD_BLOCK, "", fb.wait_finish(wait, 5, &conn, &err));
  assert_true(read_count(&calls.outcomes) == 0 && stats_of(pool).waiting == 1);
  give_back(held);
  EVENTUALLY(read_count(&calls.outcomes) == 1);
  OK(fb.wait_finish(wait, 0, &conn, &err));
  give_back(conn);
  STALE(fb.wait_finish(wait, 0, &conn, &err));
  EVENTUALLY(read_count(&calls.destructions) == 1);

  STALE(fb.wait_start(0, NULL, count_outcome, &calls, count_destruction, &wait, &err));
  assert_true(read_count(&calls.outcomes) == 1 && read_count(&calls.destructions) == 2);
}

TEST(waiters_are_served_in_order_and_a_cancelled_one_passes_its_turn_on) {
  const forebay_pool pool = pool_of_one();
  forebay_conn conn = borrow(pool);
  const forebay_wait waits[] = {join_queue(pool), join_queue(pool), join_queue(pool)};
  forebay_conn early;
  give_back(conn);
  conn = finish(waits[0]);
  FAILS(FOREBAY_WOULD_BLOCK, "", fb.wait_finish(waits[1], 0, &early, &err));
  give_back(conn);
  OK(fb.wait_cancel(waits[1], &err));
  STALE(fb.wait_cancel(waits[1], &err));
  give_back(finish(waits[2]));
  assert_true(stats_of(pool).waits >= 3);
}

TEST(the_queue_has_a_limit) {
  const forebay_pool pool = ready_pool(OPTIONS({"max_size", "1"}, {"max_waiting", "1"}));
  const forebay_conn held = borrow(pool);
  const forebay_wait wait = join_queue(pool);
  forebay_conn conn;
  FAILS(FOREBAY_TOO_MANY_WAITERS, "max_waiting", fb.acquire(pool, NULL, &conn, &err));
  OK(fb.wait_cancel(wait, &err));
  give_back(held);
}

enum { THREADS = 8, ROUNDS = 50 };

struct worker {
  pthread_t thread;
  forebay_pool pool;
  int64_t first;
  int answered;
};

static void *work(void *argument) {
  struct worker *worker = argument;
  for (int64_t round = 0; round < ROUNDS; ++round) {
    worker->answered += echoes(worker->pool, worker->first + round);
  }
  return NULL;
}

TEST(many_threads_share_few_connections) {
  const forebay_pool pool = ready_pool(OPTIONS({"max_size", "2"}));
  struct worker workers[THREADS];
  for (int index = 0; index < THREADS; ++index) {
    workers[index] = (struct worker){.pool = pool, .first = index * ROUNDS};
    assert_int_equal(pthread_create(&workers[index].thread, NULL, work, &workers[index]), 0);
  }
  int answered = 0;
  for (int index = 0; index < THREADS; ++index) {
    pthread_join(workers[index].thread, NULL);
    answered += workers[index].answered;
  }
  assert_int_equal(answered, THREADS * ROUNDS);
  assert_in_range(stats_of(pool).opened, 1, 2);
  assert_int_equal(stats_of(pool).borrows, THREADS * ROUNDS);
}

static void run_raw(forebay_conn conn, uint32_t flags, const char *sql) {
  void *hdbc;
  SQLHSTMT statement;
  OK(fb.conn_odbc(conn, flags, &hdbc, &err));
  assert_true(SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_STMT, hdbc, &statement)));
  const SQLRETURN outcome = SQLExecDirect(statement, (SQLCHAR *)sql, SQL_NTS);
  SQLFreeHandle(SQL_HANDLE_STMT, statement);
  assert_true(SQL_SUCCEEDED(outcome) || outcome == SQL_NO_DATA);
}

TEST(work_on_the_raw_handle_is_part_of_the_transaction) {
  create_items();
  const forebay_pool pool = pool_of_one();
  forebay_conn conn = borrow(pool);
  const uint64_t id = id_of(conn);
  run_raw(conn, FOREBAY_ODBC_LEAVES_NO_STATE, "INSERT INTO items (id) VALUES (1)");
  assert_int_equal(committed_items(), 0);
  OK(fb.commit(conn, 0, &err));
  run_raw(conn, FOREBAY_ODBC_LEAVES_NO_STATE, "INSERT INTO items (id) VALUES (2)");
  give_back(conn);

  conn = borrow(pool);
  assert_int_equal(id_of(conn), id);
  assert_int_equal(query_integer(conn, "SELECT count(*) FROM items"), 1);
  give_back(conn);
}

TEST(state_left_through_the_raw_handle_is_reset) {
  const forebay_pool pool = pool_of_one();
  forebay_conn conn = borrow(pool);
  run_raw(conn, 0, db->change_setting);
  assert_int_equal(query_integer(conn, db->count_changed_settings), 1);
  OK(fb.commit(conn, 0, &err));
  give_back(conn);
  conn = borrow(pool);
  assert_int_equal(query_integer(conn, db->count_changed_settings), 0);
  give_back(conn);
}

int run_borrow_tests(void) {
  const struct CMUnitTest cases[] = {
      CASE(a_connection_is_lent_again_unless_discarded),
      CASE(a_timeout_says_who_holds_the_connections),
      CASE(try_acquire_neither_waits_nor_connects),
      CASE(a_wait_calls_back_once),
      CASE(waiters_are_served_in_order_and_a_cancelled_one_passes_its_turn_on),
      CASE(the_queue_has_a_limit),
      CASE(many_threads_share_few_connections),
      CASE(work_on_the_raw_handle_is_part_of_the_transaction),
      CASE(state_left_through_the_raw_handle_is_reset),
  };
  return RUN(cases);
}
