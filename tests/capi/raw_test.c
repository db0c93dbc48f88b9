/* Raw calls. The ODBC driver's tests cover what they promise. */

#include "support.h"

#include <sqlext.h>

struct own_statement {
  SQLHSTMT handle;
  const char *sql;
  int runs;
};

static int32_t attach(void *context, const forebay_loan *loan, void **hstmt) {
  struct own_statement *own = context;
  const SQLRETURN result =
      own->handle != NULL ? SQL_SUCCESS : SQLAllocHandle(SQL_HANDLE_STMT, loan->hdbc, &own->handle);
  *hstmt = own->sql != NULL ? own->handle : NULL;
  return result;
}

static int32_t run_or_free(void *context) {
  struct own_statement *own = context;
  ++own->runs;
  return own->sql != NULL ? SQLExecDirect(own->handle, (SQLCHAR *)own->sql, SQL_NTS)
                          : SQLFreeHandle(SQL_HANDLE_STMT, own->handle);
}

static forebay_raw_call call_for(struct own_statement *own, const char *sql) {
  const forebay_raw_call call = {.struct_size = sizeof call,
                                 .kind = sql != NULL ? FOREBAY_RAW_EXECUTE : FOREBAY_RAW_FREE,
                                 .sql = sql,
                                 .sql_size = sql != NULL ? strlen(sql) : 0,
                                 .context = own,
                                 .attach = attach,
                                 .run = run_or_free};
  own->sql = sql;
  return call;
}

TEST(raw_calls) {
  forebay_conn conn = 0;
  OK(fb.connect_drop_in("TARGET=SQLite3;DATABASE=:memory:", NULL, &conn, &err));
  struct own_statement own = {0};
  forebay_raw_call call = call_for(&own, "CREATE TABLE t (n int)");
  OK(fb.conn_raw(conn, &call, &err));
  assert_int_equal(fb.conn_raw(conn, &call, NULL), FOREBAY_DATABASE_ERROR);
  call = call_for(&own, "COMMIT");
  OK(fb.conn_raw(conn, &call, &err));
  assert_int_equal(own.runs, 2);
  call = call_for(&own, NULL);
  OK(fb.conn_raw(conn, &call, &err));

  call.kind = 99;
  INVALID("kind", fb.conn_raw(conn, &call, &err));
  call.kind = FOREBAY_RAW_LOCAL;
  OK(fb.release(conn, &err));
  assert_int_equal(fb.conn_raw(conn, &call, NULL), FOREBAY_STALE_HANDLE);
  assert_int_equal(own.runs, 3);
  call.run = NULL;
  INVALID("run", fb.conn_raw(conn, &call, &err));
  INVALID("call", fb.conn_raw(conn, NULL, &err));
  INVALID("connection_string", fb.connect_drop_in(NULL, NULL, &conn, &err));
}

int run_raw_tests(void) {
  const struct CMUnitTest cases[] = {CASE(raw_calls)};
  return RUN(cases);
}
