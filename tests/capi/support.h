#ifndef SUPPORT_H
#define SUPPORT_H

#include "library.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* How long a test waits for what must happen soon. */
enum { PATIENCE_MS = 10000 };

/* What differs between the databases. Those with no server have NULL for the last four. */
struct database {
  const char *name;
  const char *connection_string;
  const char *boolean_type;
  const char *bytes_type;
  const char *timestamp_type;
  const char *endless_query;
  const char *change_setting;
  const char *count_changed_settings;
  const char *session_id;
  const char *kill_session; /* each of these has a %d for the id */
  const char *count_sessions;
  const char *count_endless_queries;
};

extern const struct database *db;

/* The checks below read and free this; pass &err, on the test's own thread only. */
extern forebay_error *err;

void check_status(int32_t status, int32_t wanted, const char *words, const char *file, int line);
#define FAILS(wanted, words, call) check_status(call, wanted, words, __FILE__, __LINE__)
#define OK(call) FAILS(FOREBAY_OK, "", call)
#define INVALID(words, call) FAILS(FOREBAY_INVALID_ARGUMENT, words, call)
#define STALE(call) FAILS(FOREBAY_STALE_HANDLE, "", call)

int64_t now_ms(void);
void sleep_ms(int64_t milliseconds);

#define EVENTUALLY(condition)                                                                      \
  for (int64_t end = now_ms() + PATIENCE_MS; !(condition); sleep_ms(2)) {                          \
    if (now_ms() > end) {                                                                          \
      fail_msg("never true: %s", #condition);                                                      \
    }                                                                                              \
  }

/* Each stands for two arguments: an array and its length. */
#define OPTIONS(...) (forebay_option[]){__VA_ARGS__}, COUNT(((forebay_option[]){__VA_ARGS__}))
#define VALUES(...) (forebay_value[]){__VA_ARGS__}, COUNT(((forebay_value[]){__VA_ARGS__}))
#define LABELS(...) (forebay_label[]){__VA_ARGS__}, COUNT(((forebay_label[]){__VA_ARGS__}))
#define NONE NULL, 0

#define INTEGER(value)                                                                             \
  { .type = FOREBAY_INTEGER, .integer = (value) }
#define TEXT(literal)                                                                              \
  { .type = FOREBAY_TEXT, .data = (literal), .size = sizeof(literal) - 1 }

/* These pools are on `db` unless the options say otherwise, and are closed after the test. */
forebay_pool start_pool(const forebay_option *options, size_t count);
forebay_pool ready_pool(const forebay_option *options, size_t count);
forebay_pool pool_of_one(void);

forebay_stats stats_of(forebay_pool pool);
forebay_request within(int64_t timeout_ms);
forebay_conn borrow(forebay_pool pool);
void give_back(forebay_conn conn);
uint64_t id_of(forebay_conn conn);

/* Checks that every call on the handle gives FOREBAY_STALE_HANDLE. */
void assert_dead(forebay_conn conn);

/* Leaves any error in `err`. */
int32_t attempt(forebay_conn conn, const char *sql);
forebay_result *query(forebay_conn conn, const char *sql, const forebay_value *parameters,
                      size_t count);
int64_t query_integer(forebay_conn conn, const char *sql);

/* Borrows, and gives 1 if the database sends `number` back. Safe in any thread or child process. */
int echoes(forebay_pool pool, int64_t number);

/* A session of another pool, in autocommit mode, that sees only what has been committed. */
forebay_conn observer(void);

/* Gives the test an empty table, items (id bigint primary key, name varchar). */
void create_items(void);
int64_t committed_items(void);

/* One of the texts in `db`, with the session's id filled in. It lasts until the next call. */
const char *about_session(const char *pattern, int64_t session);

/* A connection string for a loopback port of the test's own, which refuses connections until
 * `listen` is called on the socket, and then says nothing. */
const char *unreachable_server(int *socket_fd);

int clean_up(void **state);

#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_teardown(name, clean_up)
#define RUN(cases) cmocka_run_group_tests_name(db->name, cases, NULL, NULL)
#define RUN_ON_SERVERS(cases) (db->session_id ? RUN(cases) : 0)

/* Each gives the number of failures on `db`. */
int run_input_tests(void);
int run_pool_tests(void);
int run_borrow_tests(void);
int run_statement_tests(void);
int run_value_tests(void);
int run_driver_tests(void);
int run_raw_tests(void);
int run_bulk_tests(void);
int run_promise_tests(void);
int run_request_tests(void);
int run_process_tests(void);
int run_manager_tests(void);
int run_txn_tests(void);
int run_retry_tests(void);
int run_node_tests(void);
int run_admin_tests(void);

/* What a child process of run_process_tests does before it ends. */
int run_scene(const char *name);

#endif
