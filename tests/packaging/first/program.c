/* Written for the first header, which lies beside it and never changes. Each struct ends where its
 * memory does, so a library that takes it for today's longer one crashes. */
#define _DEFAULT_SOURCE
#include "forebay.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static forebay_error *error;

static void must(int32_t status) {
  if (status != FOREBAY_OK) {
    fprintf(stderr, "%s\n", forebay_error_message(error));
    exit(1);
  }
}

static void *at_the_edge(size_t size) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0) {
    abort();
  }
  memcpy(pages + page - size, &size, sizeof size);
  return pages + page - size;
}

static void run(forebay_conn conn, const char *sql, forebay_result **result) {
  must(forebay_execute(conn, sql, strlen(sql), NULL, 0, FOREBAY_POOL_DEFAULT, result, &error));
}

static void use_a_database(void) {
  forebay_pool_config *config = at_the_edge(sizeof *config);
  forebay_pool_config_init(config, sizeof *config);
  config->connection_string = "DRIVER=SQLite3;DATABASE=first.db";
  config->max_size = 3;
  forebay_pool pool = 0;
  must(forebay_pool_open(config, &pool, &error));

  forebay_request *request = at_the_edge(sizeof *request);
  forebay_request_init(request, sizeof *request);
  forebay_conn conn = 0;
  must(forebay_acquire(pool, request, &conn, &error));
  run(conn, "create table t (n integer)", NULL);
  const char *insert = "insert into t values (?)";
  const forebay_value rows[] = {{.type = FOREBAY_INTEGER, .integer = 40},
                                {.type = FOREBAY_INTEGER, .integer = 2}};
  forebay_progress *progress = at_the_edge(sizeof *progress);
  must(forebay_execute_many(conn, insert, strlen(insert), rows, 2, 1, 0, progress, &error));
  must(forebay_commit(conn, FOREBAY_POOL_DEFAULT, &error));
  must(forebay_release(conn, &error));

  forebay_wait wait = 0;
  must(forebay_wait_start(pool, request, NULL, NULL, NULL, &wait, &error));
  must(forebay_wait_finish(wait, FOREBAY_FOREVER, &conn, &error));
  forebay_result *result = NULL;
  run(conn, "select sum(n) as total from t", &result);
  must(forebay_release(conn, &error));

  forebay_stats *stats = at_the_edge(sizeof *stats);
  must(forebay_pool_stats(pool, stats, &error));
  printf("%d rows, %s %d, %d borrows, max_size %d, stale %d\n", (int)progress->rows,
         result->columns[0].name, (int)result->values[0].integer, (int)stats->borrows,
         (int)stats->max_size, forebay_release(conn, NULL) == FOREBAY_STALE_HANDLE);
  forebay_result_free(result);
  must(forebay_pool_close(pool, 5000, &error));
}

static int32_t create(void *context, const forebay_request *request, void **resource,
                      forebay_error **failure) {
  (void)context, (void)failure;
  *resource = strdup(request->user);
  return FOREBAY_OK;
}

static void destroy(void *context, void *resource) {
  (void)context;
  free(resource);
}

static void use_an_adapter(void) {
  forebay_adapter *adapter = at_the_edge(sizeof *adapter);
  adapter->create = create;
  adapter->destroy = destroy;
  const forebay_option lazy = {"min_size", "0"};
  forebay_pool pool = 0;
  must(forebay_pool_open_adapter(adapter, &lazy, 1, &pool, &error));

  forebay_request *request = at_the_edge(sizeof *request);
  forebay_request_init(request, sizeof *request);
  request->user = "ann";
  forebay_conn conn = 0;
  void *resource = NULL;
  must(forebay_acquire(pool, request, &conn, &error));
  must(forebay_conn_resource(conn, &resource, &error));
  printf("made for %s\n", (const char *)resource);
  must(forebay_release(conn, &error));
  must(forebay_pool_close(pool, 5000, &error));
}

int main(void) {
  use_a_database();
  use_an_adapter();
  forebay_option_info *info = at_the_edge(sizeof *info);
  must(forebay_option_describe(0, info, &error));
  printf("option %s\n", info->name);
  return 0;
}
