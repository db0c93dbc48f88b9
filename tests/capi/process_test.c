/* Fork, exit and unloading. */

#include "support.h"

#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

/* Well under `connect_timeout`, which would end a stuck connect by itself. */
enum { PROMPT_MS = 7000 };

static void assert_ends_well(pid_t child) {
  int status = -1;
  for (const int64_t end = now_ms() + PROMPT_MS; waitpid(child, &status, WNOHANG) == 0;
       sleep_ms(2)) {
    if (now_ms() > end) {
      kill(child, SIGKILL);
    }
  }
  assert_int_equal(status, 0);
}

static int echoes_many(forebay_pool pool, int64_t first) {
  int all = 1;
  for (int64_t number = first; number < first + 100; ++number) {
    all = all && echoes(pool, number);
  }
  return all;
}

TEST(parent_and_child_both_query_after_a_fork) {
  create_items();
  const forebay_pool pool = ready_pool(OPTIONS({"min_size", "3"}));
  const forebay_conn held = borrow(pool);
  OK(attempt(held, "INSERT INTO items (id) VALUES (1)"));
  assert_true(echoes(pool, 0));
  fflush(NULL);
  const pid_t child = fork();
  if (child == 0) {
    const int good = fb.commit(held, 0, NULL) == FOREBAY_STALE_HANDLE &&
                     fb.release(held, NULL) == FOREBAY_STALE_HANDLE && echoes_many(pool, 1000) &&
                     fb.pool_close(pool, PATIENCE_MS, NULL) == FOREBAY_OK;
    exit(good ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  assert_true(child > 0);
  const int all = echoes_many(pool, 2000);
  assert_ends_well(child);
  assert_true(all && echoes_many(pool, 3000));
  assert_int_equal(stats_of(pool).lost, 0);
  assert_int_equal(committed_items(), 0);
  OK(fb.commit(held, 0, &err));
  give_back(held);
  assert_int_equal(committed_items(), 1);
}

static void ignore_event(void *context, int32_t level, const char *pool_name, const char *message) {
  (void)context, (void)level, (void)pool_name, (void)message;
}

static void leave_work_open(void) {
  forebay_wait wait;
  const forebay_pool pool = pool_of_one();
  fb.set_log_callback(ignore_event, NULL, NULL);
  OK(attempt(borrow(pool), "INSERT INTO items (id) VALUES (1)"));
  OK(fb.wait_start(pool, NULL, NULL, NULL, NULL, &wait, &err));
  /* This one is still connecting at the end. */
  start_pool(OPTIONS({"min_size", "8"}));
}

static void leave_a_connect_stuck(void) {
  struct pollfd listener = {.events = POLLIN};
  const char *connection_string = unreachable_server(&listener.fd);
  assert_int_equal(listen(listener.fd, 8), 0);
  start_pool(OPTIONS({"connection_string", connection_string}));
  assert_int_equal(poll(&listener, 1, PATIENCE_MS), 1);
}

int run_scene(const char *name) {
  if (strstr(name, "stuck")) {
    leave_a_connect_stuck();
  } else {
    leave_work_open();
  }
  if (strstr(name, "unload")) {
    library_unload();
    sleep_ms(120); /* long enough for the library's threads to wake, were its code gone */
  }
  return 0;
}

/* Plays the two scenes at once, each in a process of its own. */
static void play(const char *first, const char *second) {
  const char *scenes[] = {first, second};
  pid_t children[COUNT(scenes)];
  for (size_t index = 0; index < COUNT(scenes); ++index) {
    char *arguments[] = {"capi", (char *)db->name, (char *)scenes[index], NULL};
    assert_int_equal(
        posix_spawn(&children[index], "/proc/self/exe", NULL, NULL, arguments, environ), 0);
  }
  for (size_t index = 0; index < COUNT(scenes); ++index) {
    assert_ends_well(children[index]);
  }
}

TEST(a_process_ends_or_unloads_with_work_open) {
  create_items();
  play("open, exit", "open, unload");
  assert_int_equal(committed_items(), 0);
}

TEST(a_process_ends_or_unloads_with_a_connect_stuck) { play("stuck, exit", "stuck, unload"); }

int run_process_tests(void) {
  const struct CMUnitTest cases[] = {
      CASE(parent_and_child_both_query_after_a_fork),
      CASE(a_process_ends_or_unloads_with_work_open),
  };
  const struct CMUnitTest server_cases[] = {
      CASE(a_process_ends_or_unloads_with_a_connect_stuck),
  };
  return RUN(cases) + RUN_ON_SERVERS(server_cases);
}
