#include "entry.h"
#include "odbc/arrow/table.h"

using namespace forebay;
using namespace forebay::capi;

struct forebay_arrow {
  std::shared_ptr<const odbc::arrow::Table> table;
};

int32_t forebay_fetch_arrow(forebay_conn conn, const forebay_result *result, size_t first_row,
                            forebay_arrow **arrow, forebay_error **error) {
  return guarded(error, [&] {
    forebay_arrow *&columns = output(arrow, "arrow");
    if (required(result, "result").column_count == 0) {
      throw Error(FOREBAY_INVALID_ARGUMENT, "the statement gave no rows to fetch", "24000");
    }
    if (first_row > result->row_count) {
      throw Error(FOREBAY_INVALID_ARGUMENT, text("`first_row` is {}, past the result's {} rows",
                                                 first_row, result->row_count));
    }
    pool::Call call(conn, std::nullopt);
    columns = new forebay_arrow{odbc::arrow::fetch_table(call, *result, first_row)};
  });
}

int32_t forebay_arrow_stream(const forebay_arrow *arrow, ArrowArrayStream *stream,
                             forebay_error **error) {
  return guarded(error, [&] {
    ArrowArrayStream &fresh = output(stream, "stream");
    fresh = odbc::arrow::stream_of(required(arrow, "arrow").table);
  });
}

void forebay_arrow_free(forebay_arrow *arrow) { delete arrow; }
