/* What a request can ask for: labels, a login or a principal, and `info` for an adapter. */

#include "support.h"

#include <sql.h>

static forebay_request asking(const forebay_label *labels, size_t count) {
  forebay_request request = within(PATIENCE_MS);
  request.labels = labels;
  request.label_count = count;
  return request;
}

static int32_t try_request(forebay_pool pool, forebay_request request) {
  forebay_conn conn = 0;
  const int32_t status = fb.acquire(pool, &request, &conn, &err);
  fb.release(conn, NULL);
  return status;
}

static forebay_conn borrow_with(forebay_pool pool, const forebay_label *labels, size_t count) {
  const forebay_request request = asking(labels, count);
  forebay_conn conn = 0;
  OK(fb.acquire(pool, &request, &conn, &err));
  return conn;
}

/* As "a=1;b=2;". It lasts until the next call. */
static const char *listed(__typeof__(fb.conn_labels) list, forebay_conn conn) {
  static char text[256];
  forebay_label_list *labels = NULL;
  OK(list(conn, &labels, &err));
  text[0] = '\0';
  for (size_t index = 0; index < labels->count; ++index) {
    const size_t used = strlen(text);
    snprintf(text + used, sizeof text - used, "%s=%s;", labels->labels[index].name,
             labels->labels[index].value);
  }
  fb.label_list_free(labels);
  return text;
}

TEST(labels_keep_state_for_the_requests_that_name_them) {
  const forebay_pool pool = pool_of_one();
  forebay_conn conn = borrow_with(pool, LABELS({"b", "2"}, {"a", "1"}));
  assert_string_equal(listed(fb.conn_unmatched_labels, conn), "a=1;b=2;");
  OK(attempt(conn, db->change_setting));
  OK(fb.conn_set_labels(conn, LABELS({"b", "2"}), &err));
  assert_string_equal(listed(fb.conn_unmatched_labels, conn), "a=1;");
  OK(fb.commit(conn, 0, &err));
  OK(fb.release_labelled(conn, LABELS({"a", "1"}), &err));

  conn = borrow_with(pool, LABELS({"a", "1"}, {"b", "2"}));
  assert_string_equal(listed(fb.conn_labels, conn), "a=1;b=2;");
  assert_int_equal(query_integer(conn, db->count_changed_settings), 1);
  give_back(conn);

  conn = borrow_with(pool, LABELS({"a", "1"}));
  assert_int_equal(query_integer(conn, db->count_changed_settings), 0);
  give_back(conn);
}

TEST(the_raw_handle_drops_labels_unless_it_is_followed_by_labelling) {
  const forebay_pool pool = pool_of_one();
  void *hdbc;
  SQLHSTMT statement;
  forebay_conn conn = borrow(pool);
  OK(fb.conn_odbc(conn, 0, &hdbc, &err));
  assert_true(SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_STMT, hdbc, &statement)));
  assert_true(SQL_SUCCEEDED(SQLExecDirect(statement, (SQLCHAR *)db->change_setting, SQL_NTS)));
  SQLFreeHandle(SQL_HANDLE_STMT, statement);
  OK(fb.commit(conn, 0, &err));
  OK(fb.release_labelled(conn, LABELS({"a", "1"}), &err));

  conn = borrow_with(pool, LABELS({"a", "1"}));
  OK(fb.conn_odbc(conn, FOREBAY_ODBC_LEAVES_NO_STATE, &hdbc, &err));
  give_back(conn);

  conn = borrow_with(pool, LABELS({"a", "1"}));
  assert_int_equal(query_integer(conn, db->count_changed_settings), 1);
  OK(fb.conn_odbc(conn, 0, &hdbc, &err));
  give_back(conn);

  conn = borrow_with(pool, LABELS({"a", "1"}));
  assert_string_equal(listed(fb.conn_labels, conn), "");
  assert_int_equal(query_integer(conn, db->count_changed_settings), 0);
  give_back(conn);
}

static void count_call(void *counter) { ++*(int *)counter; }

static int32_t set_up(void *calls, forebay_conn conn, const forebay_label *unmatched, size_t count,
                      forebay_error **error) {
  count_call(calls);
  if (count != 1 || strcmp(unmatched[0].value, "1") != 0) {
    return (fb.fail)(error, FOREBAY_INVALID_ARGUMENT, "no such tenant");
  }
  return fb.execute(conn, db->change_setting, strlen(db->change_setting), NONE, 0, NULL, error);
}

TEST(the_label_callback_sets_up_what_is_lacking) {
  static int calls;
  calls = 0;
  const forebay_pool pool = pool_of_one();
  OK(fb.pool_on_labels(pool, set_up, &calls, NULL, &err));
  OK(try_request(pool, asking(LABELS({"tenant", "1"}))));
  const forebay_conn conn = borrow_with(pool, LABELS({"tenant", "1"}));
  assert_string_equal(listed(fb.conn_unmatched_labels, conn), "");
  assert_int_equal(query_integer(conn, db->count_changed_settings), 1);
  give_back(conn);
  assert_int_equal(calls, 1);
  INVALID("no such tenant", try_request(pool, asking(LABELS({"tenant", "2"}))));
  assert_true(echoes(pool, 7));
}

TEST(a_labelled_try_leaves_the_callback_to_a_borrow_that_may_wait) {
  static int calls;
  calls = 0;
  const forebay_pool pool = pool_of_one();
  OK(fb.pool_on_labels(pool, set_up, &calls, NULL, &err));
  give_back(borrow(pool));
  const forebay_request request = asking(LABELS({"tenant", "1"}));
  forebay_conn conn = 0;
  FAILS(FOREBAY_WOULD_BLOCK, "", fb.try_acquire_labelled(pool, &request, &conn, &err));
  assert_int_equal(calls, 0);
  OK(try_request(pool, request));
  EVENTUALLY(fb.try_acquire_labelled(pool, &request, &conn, NULL) == FOREBAY_OK);
  assert_string_equal(listed(fb.conn_unmatched_labels, conn), "");
  give_back(conn);
  assert_int_equal(calls, 1);
}

TEST(bad_labels_and_logins_are_refused) {
  static char too_long[4098];
  memset(too_long, 'x', sizeof too_long - 1);
  char names[33][4];
  forebay_label many[33];
  for (size_t index = 0; index < COUNT(many); ++index) {
    snprintf(names[index], sizeof names[index], "%d", (int)index);
    many[index] = (forebay_label){names[index], ""};
  }
  const forebay_pool pool = pool_of_one();
  INVALID("labels", try_request(pool, asking(NULL, 1)));
  INVALID("empty", try_request(pool, asking(LABELS({"", "1"}))));
  INVALID("value", try_request(pool, asking(LABELS({"a", NULL}))));
  INVALID("twice", try_request(pool, asking(LABELS({"a", "1"}, {"a", "2"}))));
  FAILS(FOREBAY_LIMIT_EXCEEDED, "128", try_request(pool, asking(LABELS({too_long, "1"}))));
  FAILS(FOREBAY_LIMIT_EXCEEDED, "1024", try_request(pool, asking(LABELS({"a", too_long}))));
  FAILS(FOREBAY_LIMIT_EXCEEDED, "32", try_request(pool, asking(many, 33)));

  forebay_request request = within(0);
  request.password = too_long;
  INVALID("needs `user`", try_request(pool, request));
  request.user = "ann";
  FAILS(FOREBAY_LIMIT_EXCEEDED, "4096", try_request(pool, request));
  request.principal = "alice";
  INVALID("not both", try_request(pool, request));

  const forebay_conn conn = borrow(pool);
  OK(fb.conn_set_labels(conn, many, 32, &err));
  FAILS(FOREBAY_LIMIT_EXCEEDED, "32", fb.release_labelled(conn, &many[32], 1, &err));
  assert_dead(conn);
}

static int32_t map_principal(void *context, const char *principal, forebay_login *login,
                             forebay_error **error) {
  (void)context;
  if (strcmp(principal, "alice") == 0) {
    fb.login_set(login, "ann", "secret");
  }
  return strcmp(principal, "eve") == 0 ? (fb.fail)(error, FOREBAY_LOGIN_REFUSED, "she has left")
                                       : FOREBAY_OK;
}

/* The resource is the request's `info`, in which it leaves the login. */
static int32_t note_login(void *context, const forebay_request *request, void **resource,
                          forebay_error **error) {
  (void)context;
  (void)error;
  sprintf(request->info, "%s:%s", request->user, request->password ? request->password : "-");
  *resource = request->info;
  return FOREBAY_OK;
}

TEST(an_adapter_gets_the_login_of_a_principal_and_the_info) {
  const forebay_adapter adapter = {sizeof adapter, .create = note_login};
  forebay_pool pool = 0;
  OK(fb.pool_open_adapter(&adapter, OPTIONS({"min_size", "0"}, {"principals.*.user", "guest"}),
                          &pool, &err));
  static int destroyed;
  OK(fb.pool_on_principal(pool, map_principal, &destroyed, count_call, &err));

  static char seen[32];
  forebay_request request = within(PATIENCE_MS);
  request.info = seen;
  request.principal = "alice";
  OK(try_request(pool, request));
  assert_string_equal(seen, "ann:secret");
  request.principal = "zoe";
  OK(try_request(pool, request));
  assert_string_equal(seen, "guest:-");
  request.principal = "eve";
  FAILS(FOREBAY_LOGIN_REFUSED, "she has left", try_request(pool, request));

  OK(fb.pool_on_principal(pool, NULL, NULL, NULL, &err));
  assert_int_equal(destroyed, 1);
  OK(fb.pool_close(pool, PATIENCE_MS, &err));
}

int run_request_tests(void) {
  const struct CMUnitTest cases[] = {
      CASE(labels_keep_state_for_the_requests_that_name_them),
      CASE(the_raw_handle_drops_labels_unless_it_is_followed_by_labelling),
      CASE(the_label_callback_sets_up_what_is_lacking),
      CASE(a_labelled_try_leaves_the_callback_to_a_borrow_that_may_wait),
  };
  const struct CMUnitTest once[] = {
      CASE(bad_labels_and_logins_are_refused),
      CASE(an_adapter_gets_the_login_of_a_principal_and_the_info),
  };
  return RUN(cases) + (db->session_id ? 0 : RUN(once));
}
