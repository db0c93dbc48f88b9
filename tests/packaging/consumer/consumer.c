/* A user's program: it knows only the installed header and library. */
#include <forebay.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  forebay_pool_config config;
  forebay_pool_config_init(&config, sizeof config);
  config.connection_string = "DRIVER=SQLite3;DATABASE=consumer.db";

  const char *sql = "select ? * 7";
  const forebay_value six = {.type = FOREBAY_INTEGER, .integer = 6};
  forebay_pool pool = 0;
  forebay_conn conn = 0;
  forebay_result *result = NULL;
  forebay_error *error = NULL;
  if (forebay_pool_open(&config, &pool, &error) || forebay_acquire(pool, NULL, &conn, &error) ||
      forebay_execute(conn, sql, strlen(sql), &six, 1, FOREBAY_POOL_DEFAULT, &result, &error) ||
      forebay_release(conn, &error) || forebay_pool_close(pool, 5000, &error)) {
    fprintf(stderr, "%s\n", forebay_error_message(error));
    forebay_error_free(error);
    return 1;
  }
  printf("%" PRId64 "\n", result->values[0].integer);
  forebay_result_free(result);
  return 0;
}
