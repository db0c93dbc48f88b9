/* A pool's life, control at run time, and events. */

#include "support.h"

#include <pthread.h>
#include <unistd.h>

TEST(a_pool_warms_up_grows_and_counts) {
  const forebay_pool pool = ready_pool(OPTIONS({"min_size", "2"}, {"max_size", "3"}));
  forebay_stats stats = stats_of(pool);
  assert_true(stats.ready == 1 && stats.size == 2 && stats.idle == 2 && stats.opened == 2);
  const forebay_conn conns[] = {borrow(pool), borrow(pool), borrow(pool)};
  stats = stats_of(pool);
  assert_true(stats.size == 3 && stats.in_use == 3 && stats.idle == 0);
  for (size_t index = 0; index < COUNT(conns); ++index) {
    give_back(conns[index]);
  }
  stats = stats_of(pool);
  assert_true(stats.in_use == 0 && stats.idle == 3 && stats.borrows == 3 && stats.closed == 0);
}

TEST(a_quiet_pool_shrinks_to_its_minimum) {
  const forebay_pool pool =
      ready_pool(OPTIONS({"prewarm", "3"}, {"idle_timeout", "50ms"}, {"reap_interval", "50ms"}));
  EVENTUALLY(stats_of(pool).size == 1 && stats_of(pool).closed >= 2);
}

TEST(a_closed_pool_lends_no_more_but_lent_connections_work) {
  const forebay_pool pool = pool_of_one();
  const forebay_conn conn = borrow(pool);
  forebay_wait wait;
  forebay_conn other;
  OK(fb.wait_start(pool, NULL, NULL, NULL, NULL, &wait, &err));
  FAILS(FOREBAY_TIMEOUT, "", fb.pool_close(pool, 10, &err));
  FAILS(FOREBAY_POOL_CLOSED, "", fb.wait_finish(wait, PATIENCE_MS, &other, &err));
  FAILS(FOREBAY_POOL_CLOSED, "", fb.acquire(pool, NULL, &other, &err));
  assert_int_equal(query_integer(conn, "SELECT 7"), 7);
  give_back(conn);
  OK(fb.pool_close(pool, PATIENCE_MS, &err));
  EVENTUALLY(stats_of(pool).size == 0 && stats_of(pool).closed == 1);
}

TEST(configure_changes_all_or_nothing) {
  const forebay_pool pool = pool_of_one();
  INVALID("timeout", fb.pool_configure(pool, OPTIONS({"max_size", "5"}, {"timeout", "x"}), &err));
  assert_int_equal(stats_of(pool).max_size, 1);
  OK(fb.pool_configure(pool, OPTIONS({"min_size", "3"}, {"max_size", NULL}), &err));
  assert_int_equal(stats_of(pool).max_size, 10);
  EVENTUALLY(stats_of(pool).size == 3);
  OK(fb.pool_configure(pool, OPTIONS({"min_size", "1"}, {"max_size", "1"}), &err));
  EVENTUALLY(stats_of(pool).size == 1);
}

TEST(a_changed_session_option_holds_for_the_next_borrow) {
  create_items();
  const forebay_pool pool = pool_of_one();
  OK(fb.pool_configure(pool, OPTIONS({"read_only", "true"}), &err));
  const forebay_conn conn = borrow(pool);
  FAILS(FOREBAY_DATABASE_ERROR, "", attempt(conn, "INSERT INTO items (id) VALUES (1)"));
  give_back(conn);
}

static uint64_t next_id(forebay_pool pool) {
  const forebay_conn conn = borrow(pool);
  const uint64_t id = id_of(conn);
  give_back(conn);
  return id;
}

TEST(refresh_replaces_every_connection) {
  const forebay_pool pool = ready_pool(OPTIONS({"min_size", "2"}));
  OK(fb.pool_refresh(pool, &err));
  EVENTUALLY(stats_of(pool).closed == 2 && stats_of(pool).size == 2);
  assert_int_equal(stats_of(pool).opened, 4);
}

TEST(purge_closes_a_lent_connection_on_return) {
  const forebay_pool pool = pool_of_one();
  const forebay_conn conn = borrow(pool);
  const uint64_t id = id_of(conn);
  OK(fb.pool_purge(pool, &err));
  assert_int_equal(query_integer(conn, "SELECT 7"), 7);
  give_back(conn);
  assert_int_not_equal(next_id(pool), id);
}

TEST(borrowers_wait_while_a_pool_is_suspended) {
  const forebay_pool pool = pool_of_one();
  const forebay_request request = within(10);
  forebay_wait wait;
  forebay_conn conn;
  OK(fb.pool_suspend(pool, &err));
  assert_int_equal(stats_of(pool).suspended, 1);
  FAILS(FOREBAY_TIMEOUT, "suspended", fb.acquire(pool, &request, &conn, &err));
  OK(fb.wait_start(pool, NULL, NULL, NULL, NULL, &wait, &err));
  OK(fb.pool_resume(pool, &err));
  OK(fb.wait_finish(wait, PATIENCE_MS, &conn, &err));
  give_back(conn);
}

struct events {
  int count;
  int destroyed;
  int32_t level;
  char first[1024];
};

static pthread_mutex_t events_lock = PTHREAD_MUTEX_INITIALIZER;
static struct events recorded;

static void record(void *context, int32_t level, const char *pool_name, const char *message) {
  struct events *events = context;
  pthread_mutex_lock(&events_lock);
  if (strcmp(pool_name, "watched") == 0 && events->count++ == 0) {
    events->level = level;
    snprintf(events->first, sizeof events->first, "%s", message);
  }
  pthread_mutex_unlock(&events_lock);
}

static void destroy(void *context) {
  pthread_mutex_lock(&events_lock);
  ((struct events *)context)->destroyed++;
  pthread_mutex_unlock(&events_lock);
}

static struct events events_so_far(void) {
  pthread_mutex_lock(&events_lock);
  const struct events copy = recorded;
  pthread_mutex_unlock(&events_lock);
  return copy;
}

TEST(the_first_event_is_the_leak_and_names_its_site) {
  recorded = (struct events){0};
  fb.set_log_callback(record, &recorded, destroy);
  const forebay_pool pool = ready_pool(OPTIONS({"name", "watched"}, {"leak_warning", "50ms"}));
  forebay_request request = within(PATIENCE_MS);
  forebay_conn conn;
  request.site = fb.site_register("orders.c:41");
  OK(fb.acquire(pool, &request, &conn, &err));
  EVENTUALLY(events_so_far().count > 0);
  assert_int_equal(events_so_far().level, FOREBAY_LOG_WARNING);
  const struct events events = events_so_far();
  assert_non_null(strstr(events.first, "orders.c:41"));
  assert_int_equal(stats_of(pool).leaks, 1);
  give_back(conn);
  fb.set_log_callback(NULL, NULL, NULL);
  EVENTUALLY(events_so_far().destroyed == 1);
}

TEST(an_orphan_is_taken_back) {
  create_items();
  const forebay_pool pool = pool_of_one();
  const forebay_conn orphan = borrow(pool);
  OK(attempt(orphan, "INSERT INTO items (id) VALUES (1)"));
  OK(fb.pool_configure(pool, OPTIONS({"abandon_timeout", "100ms"}), &err));
  EVENTUALLY(stats_of(pool).reclaimed == 1);
  OK(fb.pool_configure(pool, OPTIONS({"abandon_timeout", "off"}), &err));
  assert_dead(orphan);
  give_back(borrow(pool));
  OK(attempt(observer(), "INSERT INTO items (id) VALUES (1)"));
}

TEST(a_pool_opens_while_the_server_is_down_and_says_so) {
  int socket_fd;
  forebay_conn conn;
  const forebay_pool pool = start_pool(
      OPTIONS({"connection_string", unreachable_server(&socket_fd)}, {"timeout", "20ms"}));
  EVENTUALLY(stats_of(pool).connect_failures > 0);
  FAILS(FOREBAY_TIMEOUT, "127.0.0.1", fb.pool_wait_ready(pool, 0, &err));
  FAILS(FOREBAY_TIMEOUT, "127.0.0.1", fb.acquire(pool, NULL, &conn, &err));
  assert_int_equal(stats_of(pool).ready, 0);
  OK(fb.pool_close(pool, PATIENCE_MS, &err));
  close(socket_fd);
}

TEST(a_refused_login_fails_at_once_and_holds_no_secret) {
  forebay_conn conn;
  const forebay_pool pool = start_pool(OPTIONS({"password", "not;the}password"}));
  FAILS(FOREBAY_LOGIN_REFUSED, "", fb.pool_wait_ready(pool, PATIENCE_MS, &err));
  const int32_t status = fb.acquire(pool, NULL, &conn, &err);
  assert_null(strstr(fb.error_message(err), "not;the"));
  FAILS(FOREBAY_LOGIN_REFUSED, "", status);
}

int run_pool_tests(void) {
  const struct CMUnitTest cases[] = {
      CASE(a_pool_warms_up_grows_and_counts),
      CASE(a_quiet_pool_shrinks_to_its_minimum),
      CASE(a_closed_pool_lends_no_more_but_lent_connections_work),
      CASE(configure_changes_all_or_nothing),
      CASE(a_changed_session_option_holds_for_the_next_borrow),
      CASE(refresh_replaces_every_connection),
      CASE(purge_closes_a_lent_connection_on_return),
      CASE(borrowers_wait_while_a_pool_is_suspended),
      CASE(the_first_event_is_the_leak_and_names_its_site),
      CASE(an_orphan_is_taken_back),
  };
  const struct CMUnitTest server_cases[] = {
      CASE(a_pool_opens_while_the_server_is_down_and_says_so),
      CASE(a_refused_login_fails_at_once_and_holds_no_secret),
  };
  return RUN(cases) + RUN_ON_SERVERS(server_cases);
}
