#include "support.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <time.h>

const struct database *db;
forebay_error *err;

static forebay_pool pools[16];
static size_t pool_count;
static forebay_conn observing;

void check_status(int32_t status, int32_t wanted, const char *words, const char *file, int line) {
  const int explained = wanted != FOREBAY_OK && wanted != FOREBAY_WOULD_BLOCK;
  const char *message = fb.error_message(err);
  const int good = status == wanted && strstr(message, words) != NULL &&
                   (explained ? fb.error_status(err) == status && message[0] != '\0' &&
                                    strlen(fb.error_sqlstate(err)) == 5
                              : err == NULL);
  if (!good) {
    print_error("on %s, wanted status %d with \"%s\"; got %d: [%s] %s\n", db->name, wanted, words,
                status, fb.error_sqlstate(err), message);
  }
  fb.error_free(err);
  err = NULL;
  if (!good) {
    _fail(file, line);
  }
}

int64_t now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void sleep_ms(int64_t milliseconds) {
  const struct timespec span = {milliseconds / 1000, milliseconds % 1000 * 1000000};
  nanosleep(&span, NULL);
}

forebay_pool start_pool(const forebay_option *options, size_t count) {
  forebay_pool_config config;
  fb.pool_config_init(&config, sizeof config);
  config.connection_string = db->connection_string;
  config.timeout_ms = PATIENCE_MS;
  config.options = options;
  config.option_count = count;
  assert_true(pool_count < COUNT(pools));
  OK(fb.pool_open(&config, &pools[pool_count], &err));
  return pools[pool_count++];
}

forebay_pool ready_pool(const forebay_option *options, size_t count) {
  const forebay_pool pool = start_pool(options, count);
  OK(fb.pool_wait_ready(pool, PATIENCE_MS, &err));
  return pool;
}

forebay_pool pool_of_one(void) { return ready_pool(OPTIONS({"max_size", "1"})); }

forebay_stats stats_of(forebay_pool pool) {
  forebay_stats stats = {sizeof stats};
  OK(fb.pool_stats(pool, &stats, &err));
  return stats;
}

forebay_request within(int64_t timeout_ms) {
  forebay_request request;
  fb.request_init(&request, sizeof request);
  request.timeout_ms = timeout_ms;
  return request;
}

forebay_conn borrow(forebay_pool pool) {
  forebay_conn conn = 0;
  OK(fb.acquire(pool, NULL, &conn, &err));
  return conn;
}

void give_back(forebay_conn conn) { OK(fb.release(conn, &err)); }

uint64_t id_of(forebay_conn conn) {
  uint64_t id = 0;
  OK(fb.conn_id(conn, &id, NULL, &err));
  return id;
}

void assert_dead(forebay_conn conn) {
  int32_t flag = 1;
  uint64_t id = 1;
  void *hdbc = &flag;
  forebay_result *result;
  STALE(fb.conn_check(conn, &err));
  STALE(fb.conn_id(conn, &id, &flag, &err));
  assert_true(id == 0 && flag == 0);
  STALE(fb.conn_cancel(conn, &err));
  STALE(fb.conn_odbc(conn, 0, &hdbc, &err));
  assert_null(hdbc);
  STALE(attempt(conn, "DELETE FROM items"));
  STALE(fb.fetch(conn, 1, &result, &err));
  STALE(fb.cursor_close(conn, 1, &err));
  STALE(fb.commit(conn, 0, &err));
  STALE(fb.rollback(conn, &err));
  STALE(fb.conn_set_autocommit(conn, 1, &err));
  STALE(fb.conn_autocommit(conn, &flag, &err));
  STALE(fb.conn_set_labels(conn, NONE, &err));
  STALE(fb.release_labelled(conn, NONE, &err));
  STALE(fb.try_release(conn, &err));
  STALE(fb.release(conn, &err));
  STALE(fb.discard(conn, &err));
}

int32_t attempt(forebay_conn conn, const char *sql) {
  return fb.execute(conn, sql, strlen(sql), NONE, FOREBAY_POOL_DEFAULT, NULL, &err);
}

forebay_result *query(forebay_conn conn, const char *sql, const forebay_value *parameters,
                      size_t count) {
  forebay_result *result = NULL;
  OK(fb.execute(conn, sql, strlen(sql), parameters, count, PATIENCE_MS, &result, &err));
  return result;
}

int64_t query_integer(forebay_conn conn, const char *sql) {
  forebay_result *result = query(conn, sql, NONE);
  assert_int_equal(result->row_count, 1);
  const forebay_value value = result->values[0];
  fb.result_free(result);
  assert_int_equal(value.type, FOREBAY_INTEGER);
  return value.integer;
}

int echoes(forebay_pool pool, int64_t number) {
  static const char sql[] = "SELECT CAST(? AS integer)";
  forebay_conn conn;
  forebay_result *result = NULL;
  const int same = fb.acquire(pool, NULL, &conn, NULL) == FOREBAY_OK &&
                   fb.execute(conn, sql, sizeof sql - 1, VALUES(INTEGER(number)), PATIENCE_MS,
                              &result, NULL) == FOREBAY_OK &&
                   result->row_count == 1 && result->values[0].integer == number;
  fb.result_free(result);
  return fb.release(conn, NULL) == FOREBAY_OK && same;
}

forebay_conn observer(void) {
  if (observing == 0) {
    observing = borrow(ready_pool(OPTIONS({"autocommit", "true"})));
  }
  return observing;
}

void create_items(void) {
  OK(attempt(observer(), "DROP TABLE IF EXISTS items"));
  OK(attempt(observer(), "CREATE TABLE items (id bigint PRIMARY KEY, name varchar(100))"));
}

int64_t committed_items(void) { return query_integer(observer(), "SELECT count(*) FROM items"); }

const char *about_session(const char *pattern, int64_t session) {
  static char sql[256];
  snprintf(sql, sizeof sql, pattern, (int)session);
  return sql;
}

const char *unreachable_server(int *socket_fd) {
  static char connection_string[512];
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  *socket_fd = socket(AF_INET, SOCK_STREAM, 0);
  assert_int_equal(bind(*socket_fd, (struct sockaddr *)&address, size), 0);
  assert_int_equal(getsockname(*socket_fd, (struct sockaddr *)&address, &size), 0);
  /* Both drivers take the last of a repeated key. */
  snprintf(connection_string, sizeof connection_string, "%s;SERVER=127.0.0.1;PORT=%d",
           db->connection_string, ntohs(address.sin_port));
  return connection_string;
}

int clean_up(void **state) {
  (void)state;
  fb.set_log_callback(NULL, NULL, NULL);
  fb.release(observing, NULL);
  observing = 0;
  int failed = 0;
  while (pool_count > 0) {
    failed |= fb.pool_close(pools[--pool_count], PATIENCE_MS, NULL) != FOREBAY_OK;
  }
  return -failed;
}
