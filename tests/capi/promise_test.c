/* The promises about sessions, commits and handles that can be tested with no proxy. */

#include "support.h"

TEST(the_next_borrower_gets_a_clean_session) {
  const forebay_pool pool = pool_of_one();
  forebay_conn conn = borrow(pool);
  OK(attempt(conn, db->change_setting));
  OK(attempt(conn, "CREATE TEMPORARY TABLE scratch (a int)"));
  OK(fb.commit(conn, 0, &err));
  assert_int_equal(query_integer(conn, db->count_changed_settings), 1);
  give_back(conn);

  conn = borrow(pool);
  assert_int_equal(query_integer(conn, db->count_changed_settings), 0);
  FAILS(FOREBAY_DATABASE_ERROR, "scratch", attempt(conn, "SELECT * FROM scratch"));
  give_back(conn);
}

TEST(init_sql_holds_again_after_a_reset) {
  const forebay_pool pool = ready_pool(
      OPTIONS({"max_size", "1"}, {"session_reset", "always"}, {"init_sql", db->change_setting},
              {"init_sql", "CREATE TEMPORARY TABLE scratch (a int)"}));
  for (int round = 0; round < 2; ++round) {
    const forebay_conn conn = borrow(pool);
    assert_int_equal(query_integer(conn, db->count_changed_settings), 1);
    assert_int_equal(query_integer(conn, "SELECT count(*) FROM scratch"), 0);
    OK(attempt(conn, "INSERT INTO scratch VALUES (1)"));
    OK(fb.commit(conn, 0, &err));
    give_back(conn);
  }
}

TEST(plain_borrows_cost_no_reset) {
  const forebay_pool pool = pool_of_one();
  for (int round = 0; round < 10; ++round) {
    assert_true(echoes(pool, round));
  }
  assert_int_equal(stats_of(pool).resets, 0);
  assert_int_equal(stats_of(pool).opened, 1);
}

TEST(a_commit_after_an_error_tells_the_truth) {
  create_items();
  const forebay_conn conn = borrow(pool_of_one());
  OK(attempt(conn, "INSERT INTO items (id) VALUES (1)"));
  /* This ends the transaction on SQLite and PostgreSQL, and leaves it open on MariaDB. */
  FAILS(FOREBAY_DATABASE_ERROR, "", attempt(conn, "INSERT OR ROLLBACK INTO items (id) VALUES (1)"));
  const int committed = fb.commit(conn, 0, NULL) == FOREBAY_OK;
  give_back(conn);
  assert_int_equal(committed_items(), committed);
}

TEST(a_returned_handle_cannot_touch_the_next_borrow) {
  create_items();
  const forebay_pool pool = pool_of_one();
  const forebay_conn returned = borrow(pool);
  give_back(returned);
  assert_dead(returned);

  const forebay_conn conn = borrow(pool);
  OK(attempt(conn, "INSERT INTO items (id) VALUES (1)"));
  assert_dead(returned);
  assert_int_equal(committed_items(), 0);
  OK(fb.commit(conn, 0, &err));
  give_back(conn);
  assert_int_equal(committed_items(), 1);
}

static void kill_session(int64_t session) {
  OK(attempt(observer(), about_session(db->kill_session, session)));
  EVENTUALLY(query_integer(observer(), about_session(db->count_sessions, session)) == 0);
}

TEST(a_session_killed_while_idle_goes_unseen) {
  create_items();
  const forebay_pool pool = pool_of_one();
  forebay_conn conn = borrow(pool);
  const int64_t session = query_integer(conn, db->session_id);
  give_back(conn);
  kill_session(session);

  conn = borrow(pool);
  OK(attempt(conn, "INSERT INTO items (id) VALUES (1)"));
  OK(fb.commit(conn, 0, &err));
  give_back(conn);
  assert_int_equal(committed_items(), 1);
}

TEST(work_lost_with_its_session_is_never_called_committed) {
  create_items();
  const forebay_pool pool = pool_of_one();
  for (int noticed = 0; noticed <= 1; ++noticed) {
    const forebay_conn conn = borrow(pool);
    OK(attempt(conn, "INSERT INTO items (id) VALUES (1)"));
    kill_session(query_integer(conn, db->session_id));
    if (noticed) {
      FAILS(FOREBAY_CONNECTION_LOST, "", attempt(conn, "SELECT 1"));
    }
    const int32_t status = fb.commit(conn, 0, NULL);
    assert_true(status == FOREBAY_CONNECTION_LOST ||
                (status == FOREBAY_COMMIT_UNKNOWN && !noticed));
    give_back(conn);
  }
  assert_int_equal(committed_items(), 0);
  EVENTUALLY(stats_of(pool).lost == 2);
  assert_true(echoes(pool, 7));
}

int run_promise_tests(void) {
  const struct CMUnitTest cases[] = {
      CASE(the_next_borrower_gets_a_clean_session),
      CASE(init_sql_holds_again_after_a_reset),
      CASE(plain_borrows_cost_no_reset),
      CASE(a_commit_after_an_error_tells_the_truth),
      CASE(a_returned_handle_cannot_touch_the_next_borrow),
  };
  const struct CMUnitTest server_cases[] = {
      CASE(a_session_killed_while_idle_goes_unseen),
      CASE(work_lost_with_its_session_is_never_called_committed),
  };
  return RUN(cases) + RUN_ON_SERVERS(server_cases);
}
