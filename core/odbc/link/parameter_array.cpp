#include "odbc/link/parameter_array.h"

#include <algorithm>

namespace forebay::odbc {

ParameterArray::ParameterArray(const ParameterRows &rows, const Dialect &dialect)
    : dialect_(dialect), rows_(rows), exemplars_(rows.width), columns_(rows.width),
      statuses_(rows.count, SQL_PARAM_UNUSED) {
  for (size_t marker = 0; marker < rows.width; ++marker)
    for (size_t row = 0; row < rows.count && exemplars_[marker].type == FOREBAY_NULL; ++row)
      exemplars_[marker] = rows.at(row, marker);
}

void ParameterArray::bind_column(const StatementHandle &handle, size_t marker) {
  ParameterSlot slot;
  const Binding type = slot.fill(exemplars_[marker], dialect_);
  const bool is_fixed = type.c_type != SQL_C_CHAR && type.c_type != SQL_C_BINARY;
  size_t width = type.c_type == SQL_C_BIT ? 1 : is_fixed ? sizeof(int64_t) : sizeof(ShortText);
  for (size_t row = 0; row < rows_.count; ++row)
    if (const forebay_value &value = rows_.at(row, marker); has_data(value.type))
      width = std::max(width, value.size + 1);

  Column &column = columns_[marker];
  column.data = std::make_unique_for_overwrite<char[]>(rows_.count * width);
  for (size_t row = 0; row < rows_.count; ++row) {
    const void *data = slot.fill(rows_.at(row, marker), dialect_).data;
    column.lengths.push_back(slot.length);
    char *cell = &column.data[row * width];
    const size_t size = slot.length == SQL_NULL_DATA ? 0 : is_fixed ? width : slot.length;
    std::copy_n(static_cast<const char *>(data), size, cell);
    if (size < width)
      cell[size] = '\0'; // for a driver that ignores the length
  }
  handle.check(handle.odbc.bind_parameter(handle.get(), marker + 1, SQL_PARAM_INPUT, type.c_type,
                                          type.sql_type, is_fixed ? type.size : width, type.scale,
                                          column.data.get(), static_cast<SQLLEN>(width),
                                          column.lengths.data()));
}

int64_t ParameterArray::execute(StatementHandle &handle, std::string_view sql) {
  const auto set = [&](SQLINTEGER name, SQLPOINTER value) {
    handle.check(handle.odbc.set_stmt_attr(handle.get(), name, value, 0));
  };
  handle.prepare(sql);
  set(SQL_ATTR_PARAMSET_SIZE, odbc_number(rows_.count));
  set(SQL_ATTR_PARAM_STATUS_PTR, statuses_.data());
  for (size_t marker = 0; marker < rows_.width; ++marker)
    bind_column(handle, marker);
  handle.execute();
  handle.refuse_if_spoiled();
  // ODBC lets a driver skip a row that fails, or stop at it, and only warn.
  if (std::ranges::any_of(statuses_, [](SQLUSMALLINT status) {
        return status != SQL_PARAM_SUCCESS && status != SQL_PARAM_SUCCESS_WITH_INFO;
      }))
    throw diagnose(SQL_HANDLE_STMT, handle.get());
  return handle.matched_nothing() ? 0 : handle.affected();
}

} // namespace forebay::odbc
