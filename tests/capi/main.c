/* With no arguments, runs every test on every database. With a database's name, runs those on it;
 * a further name is a scene for run_scene. */

#include "support.h"

#include <stdlib.h>
#include <unistd.h>

static struct database databases[] = {
    {.name = "sqlite",
     .boolean_type = "boolean",
     .bytes_type = "blob",
     .timestamp_type = "timestamp",
     .endless_query =
         "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
     .change_setting = "PRAGMA cache_size = 123",
     .count_changed_settings = "SELECT count(*) FROM pragma_cache_size WHERE cache_size = 123"},
    {.name = "postgresql",
     .boolean_type = "boolean",
     .bytes_type = "bytea",
     .timestamp_type = "timestamp",
     .endless_query = "SELECT pg_sleep(60)",
     .change_setting = "SET work_mem = '123kB'",
     .count_changed_settings = "SELECT count(*) WHERE current_setting('work_mem') = '123kB'",
     .session_id = "SELECT pg_backend_pid()",
     .kill_session = "SELECT pg_terminate_backend(%d)",
     .count_sessions = "SELECT count(*) FROM pg_stat_activity WHERE pid = %d",
     .count_endless_queries =
         "SELECT count(*) FROM pg_stat_activity WHERE pid = %d AND wait_event = 'PgSleep'"},
    {.name = "mariadb",
     .boolean_type = "bit(1)", /* its BOOLEAN is a small integer */
     .bytes_type = "longblob",
     .timestamp_type = "datetime(6)",
     .endless_query = "SELECT SLEEP(60)",
     .change_setting = "SET @changed = 1",
     .count_changed_settings = "SELECT count(@changed)",
     .session_id = "SELECT CONNECTION_ID()",
     .kill_session = "KILL CONNECTION %d",
     .count_sessions = "SELECT count(*) FROM information_schema.processlist WHERE id = %d",
     .count_endless_queries = "SELECT count(*) FROM information_schema.processlist WHERE id = %d "
                              "AND state = 'User sleep'"}};

static const char *const variables[] = {"FOREBAY_TEST_SQLITE", "FOREBAY_TEST_POSTGRESQL",
                                        "FOREBAY_TEST_MARIADB"};

/* Chooses database `index`, or ends the program. */
static void use(size_t index) {
  db = &databases[index];
  databases[index].connection_string = getenv(variables[index]);
  if (db->connection_string == NULL) {
    fprintf(stderr, "%s is not set; ./dev test starts the servers and sets it\n", variables[index]);
    exit(EXIT_FAILURE);
  }
}

static int run_all_tests(void) {
  return run_pool_tests() + run_borrow_tests() + run_statement_tests() + run_value_tests() +
         run_driver_tests() + run_raw_tests() + run_promise_tests() + run_request_tests() +
         run_process_tests() + run_manager_tests() + run_bulk_tests() + run_txn_tests() +
         run_retry_tests() + run_node_tests() + run_admin_tests() +
         (db->session_id ? 0 : run_input_tests());
}

static int run(const char *only, const char *scene) {
  int failures = 0;
  int found = 0;
  for (size_t index = 0; index < COUNT(databases); ++index) {
    if (only == NULL || strcmp(only, databases[index].name) == 0) {
      use(index);
      found = 1;
      failures += scene ? run_scene(scene) : run_all_tests();
    }
  }
  return found && failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
  library_load();
  if (argc > 2) {
    return run(argv[1], argv[2]);
  }
  /* In the working folder; child processes find it through the environment. */
  char file[] = "capi-XXXXXX";
  char connection_string[64];
  close(mkstemp(file));
  snprintf(connection_string, sizeof connection_string, "DRIVER=SQLite3;DATABASE=%s", file);
  setenv(variables[0], connection_string, 1);
  const int status = run(argv[1], NULL);
  unlink(file);
  /* A process that ends in a transaction leaves its journal. */
  char journal[64];
  snprintf(journal, sizeof journal, "%s-journal", file);
  unlink(journal);
  return status;
}
