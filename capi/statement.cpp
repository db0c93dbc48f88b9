#include "entry.h"
#include "odbc/batch/batch.h"
#include "odbc/session/calls.h"
#include "pool/share.h"
#include "txn/scope.h"

using namespace forebay;
using namespace forebay::capi;

int32_t forebay_execute(forebay_conn conn, const char *sql, size_t sql_size,
                        const forebay_value *parameters, size_t parameter_count, int64_t timeout_ms,
                        forebay_result **result, forebay_error **error) {
  return guarded(error, [&] {
    clear_output(result);
    required(sql, "sql");
    if (parameter_count != 0) {
      required(parameters, "parameters");
    }
    const odbc::Request request{
        {sql, sql_size}, {parameters, parameter_count}, bound_of(timeout_ms)};
    pool::Call call(conn, request.timeout);
    std::unique_ptr<odbc::Block> block = odbc::execute(call, request);
    if (result != nullptr) {
      *result = block.release();
    } else if (block->more != 0) {
      odbc::close_cursor(call, block->more);
    }
  });
}

int32_t forebay_execute_many(forebay_conn conn, const char *sql, size_t sql_size,
                             const forebay_value *values, size_t row_count, size_t parameter_count,
                             int64_t timeout_ms, forebay_progress *progress,
                             forebay_error **error) {
  return guarded(error, [&] {
    required(sql, "sql");
    if (row_count != 0 && parameter_count != 0) {
      required(values, "values");
    }
    forebay_progress unseen{};
    if (progress != nullptr) {
      check_struct_size(progress->struct_size, sizeof unseen, "progress");
    }
    pool::Call call(conn, bound_of(timeout_ms));
    odbc::execute_many(call, {sql, sql_size}, {values, row_count, parameter_count},
                       progress != nullptr ? *progress : unseen);
  });
}

int32_t forebay_statement_effect(forebay_conn conn, const char *sql, size_t sql_size,
                                 int32_t *effect, forebay_error **error) {
  return guarded(error, [&] {
    required(sql, "sql");
    int32_t &told = required(effect, "effect");
    pool::Call call(conn, std::nullopt);
    told = odbc::effect_of(call, {sql, sql_size});
  });
}

int32_t forebay_fetch(forebay_conn conn, forebay_cursor cursor, forebay_result **result,
                      forebay_error **error) {
  return guarded(error, [&] {
    forebay_result *&block = output(result, "result");
    pool::Call call(conn, std::nullopt);
    block = odbc::fetch(call, cursor).release();
  });
}

int32_t forebay_cursor_close(forebay_conn conn, forebay_cursor cursor, forebay_error **error) {
  return guarded(error, [&] {
    pool::Call call(conn);
    odbc::close_cursor(call, cursor);
  });
}

int32_t forebay_catalog(forebay_conn conn, int32_t function, const forebay_value *arguments,
                        size_t argument_count, int64_t timeout_ms, forebay_result **result,
                        forebay_error **error) {
  return guarded(error, [&] {
    forebay_result *&block = output(result, "result");
    required(arguments, "arguments");
    pool::Call call(conn, bound_of(timeout_ms));
    block = odbc::catalog(call, function, {arguments, argument_count}).release();
  });
}

forebay_result *forebay_result_next(forebay_result *result) {
  return result == nullptr ? nullptr : static_cast<odbc::Block *>(result)->take_next().release();
}

void forebay_result_free(forebay_result *result) { delete static_cast<odbc::Block *>(result); }

int32_t forebay_commit(forebay_conn conn, int64_t timeout_ms, forebay_error **error) {
  return guarded(error, [&] {
    pool::Call call(conn, bound_of(timeout_ms));
    odbc::commit(call);
  });
}

int32_t forebay_rollback(forebay_conn conn, forebay_error **error) {
  return guarded(error, [&] {
    if (pool::is_share(conn)) {
      txn::transaction_of(pool::find_share(conn).scope)->doom("a borrower rolled its work back");
    }
    pool::Call call(conn);
    odbc::rollback(call);
  });
}

int32_t forebay_conn_set_autocommit(forebay_conn conn, int32_t on, forebay_error **error) {
  return guarded(error, [&] {
    pool::Call call(conn, std::nullopt);
    odbc::set_autocommit(call, on != 0);
  });
}

int32_t forebay_conn_autocommit(forebay_conn conn, int32_t *on, forebay_error **error) {
  return guarded(error, [&] {
    int32_t &mode = output(on, "on");
    pool::Call call(conn);
    mode = odbc::autocommit(call) ? 1 : 0;
  });
}

int32_t forebay_conn_odbc(forebay_conn conn, uint32_t flags, void **hdbc, forebay_error **error) {
  return guarded(error, [&] {
    void *&handle = output(hdbc, "hdbc");
    if ((flags & ~uint32_t{FOREBAY_ODBC_LEAVES_NO_STATE}) != 0) {
      throw Error(FOREBAY_INVALID_ARGUMENT, "`flags` must be 0 or FOREBAY_ODBC_LEAVES_NO_STATE");
    }
    pool::Call call(conn, std::nullopt);
    handle = odbc::lend_hdbc(call, flags != 0);
  });
}
