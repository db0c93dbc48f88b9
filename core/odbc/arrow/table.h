#pragma once

#include "odbc/arrow/column.h"
#include "pool/call.h"

#include <memory>
#include <vector>

namespace forebay::odbc::arrow {

// A whole result. It never changes, and what is exported from it shares it.
struct Table {
  std::vector<Column> columns;
  size_t rows = 0;
};

// Takes `first` from `first_row` on, and the rest of its cursor.
std::shared_ptr<const Table> fetch_table(pool::Call &call, const forebay_result &first,
                                         size_t first_row);

// A stream of one batch.
ArrowArrayStream stream_of(std::shared_ptr<const Table> table);

} // namespace forebay::odbc::arrow
