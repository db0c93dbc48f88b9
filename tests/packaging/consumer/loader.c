/* A user's program that links nothing of Forebay's: the header gives it only types. */
#include <forebay.h>

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define CALL(name, ...) ((__typeof__(&(name)))dlsym(library, #name))(__VA_ARGS__)

int main(void) {
  void *library = dlopen("libforebay.so.1", RTLD_NOW);
  if (library == NULL) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  const forebay_option option = {"connection_string", "DRIVER=SQLite3;DATABASE=loader.db"};
  const char *sql = "select 6 * 7";
  forebay_pool pool = 0;
  forebay_conn conn = 0;
  forebay_result *result = NULL;
  forebay_error *error = NULL;
  if (CALL(forebay_pool_open_options, &option, 1, &pool, &error) ||
      CALL(forebay_acquire, pool, NULL, &conn, &error) ||
      CALL(forebay_execute, conn, sql, strlen(sql), NULL, 0, 0, &result, &error) ||
      CALL(forebay_release, conn, &error) || CALL(forebay_pool_close, pool, 5000, &error)) {
    fprintf(stderr, "%s\n", CALL(forebay_error_message, error));
    return 1;
  }
  printf("%" PRId64 "\n", result->values[0].integer);
  CALL(forebay_result_free, result);
  return dlclose(library);
}
