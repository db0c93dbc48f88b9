#include "odbc/arrow/table.h"

#include "odbc/session/calls.h"

#include <algorithm>

namespace forebay::odbc::arrow {
namespace {

// If it throws, the block's cursor is closed.
void append(pool::Call &call, Table &table, const forebay_result &block, size_t first_row) {
  try {
    if (call.interrupted()) {
      throw call.interruption();
    }
    for (size_t index = table.columns.size(); index < block.column_count; ++index) {
      table.columns.emplace_back(block.columns[index], std::max<int64_t>(block.total_rows, 0));
    }
    const size_t rows = block.row_count - first_row;
    for (size_t index = 0; rows != 0 && index < block.column_count; ++index) {
      table.columns[index].append(block.values + first_row * block.column_count + index, rows,
                                  block.column_count);
    }
    table.rows += rows;
  } catch (const std::exception &) {
    if (block.more != 0) {
      close_cursor(call, block.more);
    }
    throw;
  }
}

} // namespace

std::shared_ptr<const Table> fetch_table(pool::Call &call, const forebay_result &first,
                                         size_t first_row) {
  const auto table = std::make_shared<Table>();
  append(call, *table, first, first_row);
  for (forebay_cursor more = first.more; more != 0;) {
    call.rearm();
    const std::unique_ptr<Block> block = fetch(call, more);
    append(call, *table, *block, 0);
    more = block->more;
  }
  for (Column &column : table->columns) {
    column.finish();
  }
  return table;
}

} // namespace forebay::odbc::arrow
