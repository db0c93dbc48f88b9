#include "odbc/link/layout.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

namespace forebay::odbc {
namespace {

Reading reading_of(SQLSMALLINT sql_type) {
  switch (sql_type) {
  case SQL_TINYINT:
  case SQL_SMALLINT:
  case SQL_INTEGER:
  case SQL_BIGINT:
    return Reading::integer;
  case SQL_REAL:
    return Reading::single_float;
  case SQL_FLOAT:
  case SQL_DOUBLE:
    return Reading::double_float;
  case SQL_BIT:
    return Reading::boolean;
  case SQL_GUID:
    return Reading::uuid;
  case SQL_BINARY:
  case SQL_VARBINARY:
  case SQL_LONGVARBINARY:
    return Reading::bytes;
  case SQL_NUMERIC:
  case SQL_DECIMAL:
    return Reading::decimal;
  case SQL_TYPE_DATE:
    return Reading::date;
  case SQL_TYPE_TIME:
    return Reading::time;
  case SQL_TYPE_TIMESTAMP:
    return Reading::timestamp;
  default:
    return Reading::text;
  }
}

// MariaDB's 256 characters are the longest.
using Name = std::array<char, 1024 + 1>;

size_t column_count(const StatementHandle &handle) {
  SQLSMALLINT count = 0;
  handle.check(handle.odbc.num_result_cols(handle.get(), &count));
  return std::max<SQLSMALLINT>(count, 0);
}

// One column, as the driver describes it.
struct Description {
  Description(const StatementHandle &handle, SQLUSMALLINT number, const Dialect &dialect);
  Description(const Description &) = delete;
  Description &operator=(const Description &) = delete;

  bool matches(const forebay_column &other) const {
    return column.sql_type == other.sql_type && column.precision == other.precision &&
           column.scale == other.scale && column.nullable == other.nullable &&
           std::strcmp(column.name, other.name) == 0;
  }

  Name name;
  forebay_column column;
  Reading reading;
};

Description::Description(const StatementHandle &handle, SQLUSMALLINT number,
                         const Dialect &dialect) {
  SQLSMALLINT name_size = 0;
  SQLSMALLINT sql_type = 0;
  SQLULEN precision = 0;
  SQLSMALLINT scale = 0;
  SQLSMALLINT nullable = SQL_NULLABLE_UNKNOWN;
  name.front() = name.back() = '\0';
  handle.check(handle.odbc.describe_col(handle.get(), number,
                                        reinterpret_cast<SQLCHAR *>(name.data()), name.size(),
                                        &name_size, &sql_type, &precision, &scale, &nullable));
  reading = reading_of(sql_type);
  if (reading == Reading::integer && dialect.fetching == Fetching::unbound) {
    // Asked for SQL_C_SBIGINT, Oracle's driver fails, and Virtuoso's succeeds and writes nothing.
    reading = Reading::integer_text;
  } else if (sql_type == SQL_BIGINT) {
    SQLLEN is_unsigned = SQL_FALSE;
    handle.check(handle.odbc.col_attribute(handle.get(), number, SQL_DESC_UNSIGNED, nullptr, 0,
                                           nullptr, &is_unsigned));
    if (is_unsigned == SQL_TRUE)
      reading = Reading::unsigned_integer;
  } else if (dialect.refine != nullptr &&
             (reading == Reading::double_float || reading == Reading::timestamp)) {
    // For SQL_DESC_TYPE_NAME, psqlodbc queries the catalogue.
    std::array<char, 64> type_name{};
    handle.check(handle.odbc.col_attribute(handle.get(), number, SQL_DESC_LOCAL_TYPE_NAME,
                                           type_name.data(), type_name.size(), nullptr, nullptr));
    reading = dialect.refine(reading, type_name.data());
  }
  if (reading == Reading::timestamp && dialect.timestamps_in_structs)
    reading = Reading::timestamp_struct;
  if (reading == Reading::date && dialect.timestamps_in_structs)
    reading = Reading::date_struct;
  column = {.name = name.data(),
            .type = value_type(reading),
            .nullable = nullable,
            .precision = static_cast<int64_t>(precision),
            .scale = scale,
            .sql_type = sql_type};
}

bool still_holds(const Layout &layout, const StatementHandle &handle, const Dialect &dialect) {
  for (size_t index = 0; index < layout.readings.size(); ++index) {
    const Description now(handle, index + 1, dialect);
    if (now.reading != layout.readings[index] || !now.matches(layout.shape->columns()[index]))
      return false;
  }
  return true;
}

} // namespace

int32_t value_type(Reading reading) {
  constexpr std::array kInReadingOrder{
      FOREBAY_INTEGER,   FOREBAY_UNSIGNED,  FOREBAY_FLOAT,   FOREBAY_FLOAT,
      FOREBAY_BOOLEAN,   FOREBAY_TEXT,      FOREBAY_UUID,    FOREBAY_BYTES,
      FOREBAY_DECIMAL,   FOREBAY_DATE,      FOREBAY_DATE,    FOREBAY_TIME,
      FOREBAY_TIMESTAMP, FOREBAY_TIMESTAMP, FOREBAY_INSTANT, FOREBAY_INTEGER};
  static_assert(kInReadingOrder.size() == static_cast<size_t>(Reading::integer_text) + 1);
  return kInReadingOrder[static_cast<size_t>(reading)];
}

// The driver manager still lets the row descriptor be read.
std::shared_ptr<const Shape> unmatched_shape(const StatementHandle &handle) {
  std::vector<Name> names(column_count(handle));
  if (names.empty())
    return nullptr;
  SQLHDESC row = nullptr;
  handle.check(handle.odbc.get_stmt_attr(handle.get(), SQL_ATTR_IMP_ROW_DESC, &row, 0, nullptr));
  std::vector<forebay_column> columns;
  for (Name &name : names) {
    if (!SQL_SUCCEEDED(handle.odbc.get_desc_field(row, columns.size() + 1, SQL_DESC_NAME,
                                                  name.data(), name.size() - 1, nullptr)))
      throw diagnose(SQL_HANDLE_DESC, row);
    columns.push_back({.name = name.data(), .nullable = SQL_NULLABLE_UNKNOWN});
  }
  return std::make_shared<const Shape>(std::move(columns));
}

void Layout::refresh(const StatementHandle &handle, const Dialect &dialect) {
  const size_t count = column_count(handle);
  if (count == readings.size() && still_holds(*this, handle, dialect))
    return;
  Layout fresh;
  std::vector<std::string> names(count);
  std::vector<forebay_column> columns(count);
  for (size_t index = 0; index < count; ++index) {
    const Description now(handle, index + 1, dialect);
    names[index] = now.column.name;
    columns[index] = now.column;
    columns[index].name = names[index].c_str();
    fresh.readings.push_back(now.reading);
  }
  if (count > 0)
    fresh.shape = std::make_shared<const Shape>(std::move(columns));
  *this = std::move(fresh);
}

} // namespace forebay::odbc
