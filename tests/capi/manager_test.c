/* Named pools, the file, and connects with no pool. */

#include "support.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static forebay_conn connect_to(const char *connection_string) {
  forebay_conn conn = 0;
  OK(fb.connect(connection_string, NONE, NULL, &conn, &err));
  return conn;
}

/* The database's string with a keyword that no driver knows, and so a pool of the test's own. */
static const char *own_string(void) {
  static char connection_string[512];
  static int count;
  snprintf(connection_string, sizeof connection_string, "%s;Case=%d", db->connection_string,
           ++count);
  return connection_string;
}

static void assert_child_succeeds(int (*work)(const char *), const char *argument) {
  int status = -1;
  fflush(NULL);
  const pid_t child = fork();
  if (child == 0) {
    alarm(2 * PATIENCE_MS / 1000);
    _exit(work(argument) ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}

TEST(pools_are_found_and_listed_by_name) {
  forebay_pool listed[2] = {0, 0};
  forebay_pool found;
  size_t count;
  int32_t is_odbc;
  const forebay_pool first = start_pool(OPTIONS({"name", "orders"}));
  const forebay_pool second = start_pool(NONE);
  give_back(connect_to(db->connection_string));
  OK(fb.pool_find("orders", &found, &err));
  assert_int_equal(found, first);
  OK(fb.pool_is_odbc(found, &is_odbc, &err));
  assert_true(is_odbc);
  OK(fb.pool_list(listed, 1, &count, &err));
  assert_true(count == 2 && listed[0] == first && listed[1] == 0);
  INVALID("already open", fb.pool_open_options(OPTIONS({"connection_string", db->connection_string},
                                                       {"name", "orders"}),
                                               &found, &err));
  OK(fb.pool_close(first, PATIENCE_MS, &err));
  FAILS(FOREBAY_NOT_FOUND, "'orders'", fb.pool_find("orders", &found, &err));
  OK(fb.pool_list(listed, 2, &count, &err));
  assert_true(count == 1 && listed[0] == second);
}

static char config_path[32];

static int32_t load(const char *contents) {
  snprintf(config_path, sizeof config_path, "capi-%d.toml", (int)getpid());
  FILE *file = fopen(config_path, "w");
  fputs(contents, file);
  fclose(file);
  return fb.load(config_path, &err);
}

#define FILE_POOL "[pools.filed]\nconnection_string = '${CAPI_STRING}'\n"

static int reloads_and_echoes(const char *path) {
  forebay_pool pool;
  return fb.load(path, NULL) == FOREBAY_OK && fb.pool_find("filed", &pool, NULL) == FOREBAY_OK &&
         echoes(pool, 7);
}

TEST(a_reload_drops_no_work) {
  forebay_pool pool;
  create_items();
  setenv("CAPI_STRING", db->connection_string, 1);
  OK(load(FILE_POOL "max_size = 2"));
  OK(fb.pool_find("filed", &pool, &err));
  assert_child_succeeds(reloads_and_echoes, config_path);
  const forebay_conn working = borrow(pool);
  OK(attempt(working, "INSERT INTO items (id) VALUES (1)"));

  INVALID("line 3: unknown option", load(FILE_POOL "maxsize = 3"));
  assert_int_equal(stats_of(pool).max_size, 2);
  OK(load(FILE_POOL "read_only = true"));
  assert_int_equal(stats_of(pool).max_size, 10);
  const forebay_conn later = borrow(pool);
  FAILS(FOREBAY_DATABASE_ERROR, "", attempt(later, "INSERT INTO items (id) VALUES (2)"));
  give_back(later);
  OK(load("[pools]"));
  FAILS(FOREBAY_NOT_FOUND, "", fb.pool_find("filed", &pool, &err));

  OK(fb.commit(working, 0, &err));
  give_back(working);
  assert_int_equal(committed_items(), 1);
  unlink(config_path);
}

TEST(connects_share_a_pool_and_roll_back) {
  char respelt[600];
  forebay_conn conn;
  create_items();
  const char *connection_string = own_string();
  FAILS(FOREBAY_WOULD_BLOCK, "", fb.try_connect(connection_string, NONE, NULL, &conn, &err));
  conn = connect_to(connection_string);
  const uint64_t id = id_of(conn);
  OK(attempt(conn, "INSERT INTO items (id) VALUES (1)"));
  give_back(conn);
  assert_dead(conn);
  assert_int_equal(committed_items(), 0);

  snprintf(respelt, sizeof respelt, " driver %s ; ", strchr(connection_string, '='));
  conn = connect_to(respelt);
  assert_int_equal(id_of(conn), id);
  give_back(conn);
  OK(fb.connect(respelt, OPTIONS({"autocommit", "true"}), NULL, &conn, &err));
  OK(attempt(conn, "INSERT INTO items (id) VALUES (1)"));
  give_back(conn);
  assert_int_equal(committed_items(), 1);
}

TEST(connects_have_no_low_ceiling) {
  forebay_conn held[15];
  const char *connection_string = own_string();
  for (size_t index = 0; index < COUNT(held); ++index) {
    held[index] = connect_to(connection_string);
  }
  for (size_t index = 0; index < COUNT(held); ++index) {
    assert_int_equal(query_integer(held[index], "SELECT 1"), 1);
    OK(fb.discard(held[index], &err));
  }
}

static int gets_a_new_connection(const char *connection_string) {
  forebay_conn conn;
  int32_t is_new = 0;
  return fb.connect(connection_string, NONE, NULL, &conn, NULL) == FOREBAY_OK &&
         fb.conn_id(conn, NULL, &is_new, NULL) == FOREBAY_OK && is_new &&
         attempt(conn, "SELECT 1") == FOREBAY_OK;
}

TEST(a_child_connects_for_itself) {
  const char *connection_string = own_string();
  give_back(connect_to(connection_string));
  give_back(connect_to(connection_string));
  assert_child_succeeds(gets_a_new_connection, connection_string);
  const forebay_conn conn = connect_to(connection_string);
  assert_int_equal(query_integer(conn, "SELECT 1"), 1);
  give_back(conn);
}

TEST(an_unused_connection_is_soon_closed) {
  forebay_conn conn;
  OK(fb.connect(own_string(), OPTIONS({"idle_timeout", "100ms"}, {"reap_interval", "100ms"}), NULL,
                &conn, &err));
  const int64_t session = query_integer(conn, db->session_id);
  give_back(conn);
  EVENTUALLY(query_integer(observer(), about_session(db->count_sessions, session)) == 0);
}

TEST(a_failed_connect_is_reported_at_once_and_spoils_no_other) {
  char wrong[600];
  forebay_conn conn;
  int socket_fd;
  const forebay_request request = within(FOREBAY_FOREVER);
  FAILS(FOREBAY_CONNECT_FAILED, "",
        fb.connect(unreachable_server(&socket_fd), NONE, &request, &conn, &err));
  close(socket_fd);
  give_back(connect_to(db->connection_string));
  snprintf(wrong, sizeof wrong, "%s;PWD=wrong", db->connection_string);
  FAILS(FOREBAY_LOGIN_REFUSED, "", fb.connect(wrong, NONE, &request, &conn, &err));
  FAILS(FOREBAY_LOGIN_REFUSED, "",
        fb.connect(db->connection_string, OPTIONS({"password", "wrong"}), &request, &conn, &err));
  give_back(connect_to(db->connection_string));
}

static int64_t count_tables(const char *connection_string) {
  const forebay_conn conn = connect_to(connection_string);
  const int64_t count = query_integer(conn, "SELECT count(*) FROM sqlite_master");
  give_back(conn);
  return count;
}

static forebay_conn with_a_table(const char *connection_string) {
  const forebay_conn conn = connect_to(connection_string);
  OK(attempt(conn, "CREATE TABLE t (a)"));
  OK(fb.commit(conn, 0, &err));
  return conn;
}

TEST(a_transient_database_is_not_pooled) {
  const struct {
    const char *connection_string;
    int seen_by_others;
  } cases[] = {{"DRIVER=SQLite3;DATABASE=:memory:", 0},
               {"DRIVER=SQLite3;DATABASE=file:", 0},
               {"DRIVER=SQLite3;DATABASE=file:a?mode=memory", 0},
               {"DRIVER=SQLite3;DATABASE=file:a?mode=memory&cache=shared", 1}};
  for (size_t index = 0; index < COUNT(cases); ++index) {
    const forebay_conn conn = with_a_table(cases[index].connection_string);
    assert_int_equal(count_tables(cases[index].connection_string), cases[index].seen_by_others);
    give_back(conn);
    assert_int_equal(count_tables(cases[index].connection_string), 0);
  }
}

TEST(a_relative_path_follows_the_working_folder) {
  const char *strings[] = {"DRIVER=SQLite3;DATABASE=a.db", "DRIVER=SQLite3;DATABASE=file:a.db"};
  for (size_t index = 0; index < COUNT(strings); ++index) {
    char folder[] = "capi-%41?-XXXXXX";
    assert_int_equal(chdir(mkdtemp(folder)) | mkdir("below", 0700), 0);
    give_back(with_a_table(strings[index]));
    assert_int_equal(count_tables(strings[index]), 1);
    assert_int_equal(chdir("below"), 0);
    assert_int_equal(count_tables(strings[index]), 0);
    assert_int_equal(chdir(".."), 0);
    assert_int_equal(count_tables(strings[index]), 1);
    assert_int_equal(unlink("below/a.db") | rmdir("below") | unlink("a.db"), 0);
    assert_int_equal(chdir("..") | rmdir(folder), 0);
  }
}

TEST(the_manager_refuses_bad_arguments) {
  forebay_conn conn = 1;
  forebay_pool pool;
  size_t count;
  forebay_request request = within(0);
  request.user = "other";
  INVALID("`connection_string`", fb.connect(NULL, NONE, NULL, &conn, &err));
  assert_int_equal(conn, 0);
  INVALID("`conn`", fb.connect(db->connection_string, NONE, NULL, NULL, &err));
  INVALID("`options`", fb.connect(db->connection_string, NULL, 1, NULL, &conn, &err));
  INVALID("name", fb.connect(db->connection_string, OPTIONS({NULL, "1"}), NULL, &conn, &err));
  INVALID("its login", fb.connect(db->connection_string, NONE, &request, &conn, &err));
  FAILS(FOREBAY_DRIVER_MISSING, "None", fb.connect("DRIVER=None", NONE, NULL, &conn, &err));
  INVALID("`name`", fb.pool_find(NULL, &pool, &err));
  INVALID("`pools`", fb.pool_list(NULL, 1, &count, &err));
  INVALID("FOREBAY_CONFIG", fb.load(NULL, &err));
}

/* It must come before any other load in the process. */
TEST(the_environment_names_the_first_file) {
  forebay_pool pool;
  setenv("FOREBAY_CONFIG", "capi-none.toml", 1);
  INVALID("capi-none.toml cannot be read", fb.pool_find("filed", &pool, &err));
  INVALID("CAPI_STRING is not set", load(FILE_POOL));
  setenv("CAPI_STRING", db->connection_string, 1);
  setenv("FOREBAY_CONFIG", config_path, 1);
  setenv("FOREBAY_FILED_MAX_SIZE", "3", 1);
  OK(fb.pool_find("filed", &pool, &err));
  assert_int_equal(stats_of(pool).max_size, 3);
  unsetenv("FOREBAY_FILED_MAX_SIZE");
  OK(fb.load(NULL, &err));
  assert_int_equal(stats_of(pool).max_size, 10);
  unsetenv("FOREBAY_CONFIG");
  OK(load("[pools]"));
  unlink(config_path);
}

int run_manager_tests(void) {
  const struct CMUnitTest sqlite_cases[] = {
      CASE(the_environment_names_the_first_file),       CASE(the_manager_refuses_bad_arguments),
      CASE(pools_are_found_and_listed_by_name),         CASE(a_transient_database_is_not_pooled),
      CASE(a_relative_path_follows_the_working_folder),
  };
  const struct CMUnitTest server_cases[] = {
      CASE(an_unused_connection_is_soon_closed),
      CASE(a_failed_connect_is_reported_at_once_and_spoils_no_other),
  };
  const struct CMUnitTest cases[] = {
      CASE(a_reload_drops_no_work),
      CASE(connects_share_a_pool_and_roll_back),
      CASE(connects_have_no_low_ceiling),
      CASE(a_child_connects_for_itself),
  };
  const int failures = db->session_id ? RUN(server_cases) : RUN(sqlite_cases);
  return failures + RUN(cases);
}
