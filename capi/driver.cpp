#include "entry.h"
#include "odbc/link/installed.h"
#include "odbc/session/calls.h"

using namespace forebay;
using namespace forebay::capi;

int32_t forebay_drivers(forebay_result **result, forebay_error **error) {
  return guarded(error, [&] {
    forebay_result *&block = output(result, "result");
    block = odbc::list_drivers().release();
  });
}

int32_t forebay_data_sources(forebay_result **result, forebay_error **error) {
  return guarded(error, [&] {
    forebay_result *&block = output(result, "result");
    block = odbc::list_data_sources().release();
  });
}

int32_t forebay_conn_info(forebay_conn conn, int32_t type, forebay_result **result,
                          forebay_error **error) {
  return guarded(error, [&] {
    forebay_result *&block = output(result, "result");
    pool::Call call(conn, std::nullopt);
    block = odbc::info(call, type).release();
  });
}

int32_t forebay_conn_set_attribute(forebay_conn conn, int32_t attribute, const forebay_value *value,
                                   forebay_error **error) {
  return guarded(error, [&] {
    required(value, "value");
    pool::Call call(conn, std::nullopt);
    odbc::set_attribute(call, attribute, *value);
  });
}
