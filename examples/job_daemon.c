/* A daemon that works through the table `jobs`, and loads Forebay only when it starts. It outlives
 * restarts of its database. SIGHUP reloads the file, and SIGTERM ends it.
 *
 *   cc job_daemon.c -o job_daemon -ldl && ./job_daemon pools.toml
 *
 * The file declares a pool named `jobs`. */
#define _POSIX_C_SOURCE 200809L

#include <forebay.h>

#include <dlfcn.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define FUNCTIONS(EACH)                                                                            \
  EACH(load)                                                                                       \
  EACH(pool_find)                                                                                  \
  EACH(pool_run)                                                                                   \
  EACH(pool_close)                                                                                 \
  EACH(execute)                                                                                    \
  EACH(result_free)                                                                                \
  EACH(error_message)                                                                              \
  EACH(error_free)                                                                                 \
  EACH(set_log_callback)

#define DECLARE(name) __typeof__(forebay_##name) *(name);
static struct { FUNCTIONS(DECLARE) } forebay;

static int load_library(void) {
  void *library = dlopen("libforebay.so.1", RTLD_NOW);
#define FIND(name) &&(*(void **)&forebay.name = dlsym(library, "forebay_" #name)) != NULL
  return library != NULL FUNCTIONS(FIND);
}

static void print_event(void *context, int32_t level, const char *pool, const char *message) {
  (void)context, (void)level;
  fprintf(stderr, "%s: %s\n", pool, message);
}

/* True for a failure, which it prints. */
static int failed(int32_t status, forebay_error **error) {
  if (status != FOREBAY_OK) {
    fprintf(stderr, "%s\n", forebay.error_message(*error));
    forebay.error_free(*error);
    *error = NULL;
  }
  return status != FOREBAY_OK;
}

/* One transaction, which Forebay commits, or runs again. `context` gets the job's id, or 0. */
static int32_t do_a_job(void *context, forebay_conn conn, forebay_error **error) {
  const char *next =
      "select id from jobs where runs = 0 order by id limit 1 for update skip locked";
  const char *finish = "update jobs set runs = runs + 1 where id = ?";
  int64_t *job = context;
  forebay_result *found = NULL;
  *job = 0;
  int32_t status = forebay.execute(conn, next, strlen(next), NULL, 0, 5000, &found, error);
  if (status == FOREBAY_OK && found->row_count > 0) {
    *job = found->values[0].integer;
    status = forebay.execute(conn, finish, strlen(finish), found->values, 1, 5000, NULL, error);
  }
  forebay.result_free(found);
  return status;
}

int main(int count, char **arguments) {
  if (count != 2 || !load_library()) {
    fprintf(stderr, "%s\n", count != 2 ? "usage: job_daemon FILE" : dlerror());
    return 2;
  }
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGHUP);
  sigaddset(&signals, SIGTERM);
  sigprocmask(SIG_BLOCK, &signals, NULL);

  forebay_error *error = NULL;
  forebay_pool pool = 0;
  forebay.set_log_callback(print_event, NULL, NULL);
  if (failed(forebay.load(arguments[1], &error), &error) ||
      failed(forebay.pool_find("jobs", &pool, &error), &error)) {
    return 1;
  }
  for (int received = 0; received != SIGTERM;) {
    int64_t job = 0;
    if (!failed(forebay.pool_run(pool, NULL, do_a_job, &job, &error), &error) && job != 0) {
      printf("job %" PRId64 " is done\n", job);
    }
    const struct timespec rest = {.tv_nsec = job != 0 ? 0 : 100000000};
    received = sigtimedwait(&signals, NULL, &rest);
    if (received == SIGHUP && !failed(forebay.load(arguments[1], &error), &error)) {
      puts("reloaded");
    }
    fflush(stdout);
  }
  return failed(forebay.pool_close(pool, 5000, &error), &error);
}
