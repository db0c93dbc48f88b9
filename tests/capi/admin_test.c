/* The plain calls and the listener's handle. tests/python/admin has what they say. */

#include "support.h"

static void expect_text(char *text, const char *part) {
  assert_non_null(strstr(text, part));
  fb.text_free(text);
}

TEST(plain_calls_tell_of_a_pool) {
  const forebay_pool pool = ready_pool(OPTIONS({"name", "watched"}));
  char *text = NULL;
  int32_t ready = 0;
  OK(fb.health(&ready, &text, &err));
  assert_int_equal(ready, 1);
  expect_text(text, "{\"name\":\"watched\",\"status\":\"UP\"");
  OK(fb.health(NULL, NULL, &err));
  OK(fb.metrics(&text, &err));
  expect_text(text, "db_client_connection_max{db_client_connection_pool_name=\"watched\"");
  OK(fb.status(&text, &err));
  expect_text(text, "\"state\":\"ready\"");
  OK(fb.pool_advice(pool, &text, &err));
  expect_text(text, "[]");
  STALE(fb.pool_advice(7, &text, &err));
  assert_null(text);
  INVALID("`text`", fb.metrics(NULL, &err));
}

TEST(a_listener_opens_and_closes) {
  forebay_listener listener = 0;
  forebay_listener listed = 0;
  size_t count = 0;
  char *text = NULL;
  INVALID("`listen`, `token`", fb.serve(OPTIONS({"port", "0"}), &listener, &err));
  OK(fb.serve(OPTIONS({"listen", "0"}, {"token", "given"}), &listener, &err));
  OK(fb.listener_list(&listed, 1, &count, &err));
  assert_true(count == 1 && listed == listener);
  OK(fb.listener_url(listener, &text, &err));
  expect_text(text, "http://127.0.0.1:");
  OK(fb.listener_token(listener, &text, &err));
  expect_text(text, "given");
  OK(fb.listener_close(listener, &err));
  OK(fb.listener_close(listener, &err));
  STALE(fb.listener_url(listener, &text, &err));
  STALE(fb.listener_close(listener + 1, &err));
}

int run_admin_tests(void) {
  const struct CMUnitTest once[] = {CASE(plain_calls_tell_of_a_pool),
                                    CASE(a_listener_opens_and_closes)};
  return db->session_id ? 0 : RUN(once);
}
