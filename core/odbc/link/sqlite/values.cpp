#include "odbc/link/sqlite/values.h"

#include "odbc/link/decimal.h"
#include "odbc/link/input.h"
#include "odbc/link/temporal.h"
#include "odbc/sql/lexer.h"
#include "pool/error.h"
#include "pool/text.h"

#include <sqlext.h>

#include <charconv>
#include <cmath>
#include <limits>
#include <new>

namespace forebay::odbc::sqlite {
namespace {

// A decimal as the integer or double that stands for it exactly; FOREBAY_NULL if none does.
forebay_value number_for(std::string_view text) {
  constexpr size_t kExactDigits = std::numeric_limits<double>::digits10;
  constexpr int64_t kLargestPower = 290; // clear of overflow and of denormals
  const std::optional<Decimal> decimal = Decimal::parse(text);
  if (!decimal || std::abs(decimal->exponent) > kLargestPower)
    return {};
  const std::string plain = decimal->plain(0);
  const char *end = plain.data() + plain.size();
  forebay_value number{.type = FOREBAY_INTEGER};
  // 5.00 stays a double where it can, so that dividing by it is not integer division.
  const bool whole = decimal->exponent >= 0 &&
                     (decimal->scale == 0 || decimal->whole_digits() > int64_t{kExactDigits});
  if (whole && std::from_chars(plain.data(), end, number.integer).ec == std::errc())
    return number;
  if (decimal->digits.size() > kExactDigits)
    return {};
  number.type = FOREBAY_FLOAT;
  std::from_chars(plain.data(), end, number.real);
  return number;
}

struct Declared {
  std::string_view part;
  int32_t type;
  int32_t sql_type;
};

// The first whose `part` is in the declared type wins. From "int" on, these are SQLite's own rules.
constexpr std::array<Declared, 16> kDeclared{{
    {"timestamp", FOREBAY_TIMESTAMP, SQL_TYPE_TIMESTAMP},
    {"datetime", FOREBAY_TIMESTAMP, SQL_TYPE_TIMESTAMP},
    {"date", FOREBAY_DATE, SQL_TYPE_DATE},
    {"time", FOREBAY_TIME, SQL_TYPE_TIME},
    {"bool", FOREBAY_BOOLEAN, SQL_BIT},
    {"decimal", FOREBAY_DECIMAL, SQL_DECIMAL},
    {"numeric", FOREBAY_DECIMAL, SQL_NUMERIC},
    {"uuid", FOREBAY_UUID, SQL_GUID},
    {"int", FOREBAY_INTEGER, SQL_BIGINT},
    {"char", FOREBAY_TEXT, SQL_VARCHAR},
    {"clob", FOREBAY_TEXT, SQL_VARCHAR},
    {"text", FOREBAY_TEXT, SQL_VARCHAR},
    {"blob", FOREBAY_BYTES, SQL_VARBINARY},
    {"real", FOREBAY_FLOAT, SQL_DOUBLE},
    {"floa", FOREBAY_FLOAT, SQL_DOUBLE},
    {"doub", FOREBAY_FLOAT, SQL_DOUBLE},
}};

// The number after `mark`, as in "decimal(10, 2)"; else 0.
int32_t size_after(char mark, std::string_view declared) {
  constexpr int32_t kLargestScale = 1000;
  const size_t at = declared.find_first_of("0123456789", declared.find(mark));
  int32_t size = 0;
  if (at != std::string_view::npos)
    std::from_chars(declared.data() + at, declared.end(), size);
  return mark == ',' ? std::min(size, kLargestScale) : size;
}

forebay_column column_for(const char *name, const char *declared_type) {
  if (name == nullptr)
    throw std::bad_alloc();
  const std::string declared = sql::normalise(declared_type != nullptr ? declared_type : "");
  forebay_column column{.name = name,
                        .nullable = SQL_NULLABLE_UNKNOWN,
                        .precision = size_after('(', declared),
                        .scale = size_after(',', declared)};
  for (const Declared &known : kDeclared) {
    if (declared.find(known.part) != std::string::npos) {
      column.type = known.type;
      column.sql_type = known.sql_type;
      break;
    }
  }
  return column;
}

template <typename Number>
void add_decimal(Number number, const forebay_column &column, BlockBuilder &builder) {
  ShortText buffer;
  char *end = nullptr;
  if constexpr (std::is_floating_point_v<Number>)
    end = std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::scientific).ptr;
  else
    end = std::to_chars(buffer.begin(), buffer.end(), number).ptr;
  if (const std::optional<Decimal> decimal = Decimal::parse({buffer.begin(), end}))
    builder.add_data(FOREBAY_DECIMAL, decimal->plain(column.scale));
  else
    builder.add_float(static_cast<double>(number)); // an infinity
}

bool add_temporal(std::string_view text, BlockBuilder &builder) {
  constexpr std::array kParsers{
      std::pair{FOREBAY_TIMESTAMP, &parse_timestamp}, std::pair{FOREBAY_DATE, &parse_date},
      std::pair{FOREBAY_TIME, &parse_time}, std::pair{FOREBAY_INSTANT, &parse_instant}};
  for (const auto &[type, parse] : kParsers) {
    if (const std::optional<int64_t> value = parse(text)) {
      builder.add_integer(type, *value);
      return true;
    }
  }
  return false;
}

void add_text(std::string_view stored, const forebay_column &column, BlockBuilder &builder) {
  const bool temporal = column.type == FOREBAY_DATE || column.type == FOREBAY_TIME ||
                        column.type == FOREBAY_TIMESTAMP;
  if (temporal && add_temporal(stored, builder))
    return;
  if (!is_utf8(stored))
    throw Error(FOREBAY_DATA_ERROR,
                text("column \"{}\" holds text that is not UTF-8; cast it to BLOB to read it",
                     column.name));
  const bool uuid = column.type == FOREBAY_UUID && is_uuid(stored);
  builder.add_data(uuid ? FOREBAY_UUID : FOREBAY_TEXT, stored);
}

std::string_view stored_data(const void *data, int size) {
  if (data == nullptr && size > 0)
    throw std::bad_alloc();
  return size == 0 ? "" : std::string_view(static_cast<const char *>(data), size);
}

// A value that does not suit its column's declared type comes as it is stored.
void add_value(const sqlite3_api_routines &api, sqlite3_value *value, const forebay_column &column,
               BlockBuilder &builder) {
  switch (api.value_type(value)) {
  case SQLITE_INTEGER: {
    const int64_t integer = api.value_int64(value);
    if (column.type == FOREBAY_DECIMAL)
      return add_decimal(integer, column, builder);
    const bool boolean = column.type == FOREBAY_BOOLEAN && (integer == 0 || integer == 1);
    return builder.add_integer(boolean ? FOREBAY_BOOLEAN : FOREBAY_INTEGER, integer);
  }
  case SQLITE_FLOAT:
    if (column.type == FOREBAY_DECIMAL)
      return add_decimal(api.value_double(value), column, builder);
    return builder.add_float(api.value_double(value));
  case SQLITE_TEXT: {
    const void *data = api.value_text(value); // before the size, which it may change
    return add_text(stored_data(data, api.value_bytes(value)), column, builder);
  }
  case SQLITE_BLOB: {
    const void *data = api.value_blob(value);
    return builder.add_data(FOREBAY_BYTES, stored_data(data, api.value_bytes(value)));
  }
  default:
    return builder.add_null();
  }
}

} // namespace

const char *refusal(const forebay_value &value) {
  if (value.type == FOREBAY_FLOAT && std::isnan(value.real))
    return "SQLite would store NaN as NULL";
  if (value.type == FOREBAY_UNSIGNED && value.integer < 0)
    return "SQLite's integers end at 9,223,372,036,854,775,807; pass it as text";
  if (value.type == FOREBAY_DECIMAL && number_for(data_of(value)).type == FOREBAY_NULL)
    return "SQLite keeps a decimal only as a 64-bit integer or to 15 digits; round it, or store "
           "it as text in a TEXT column";
  return nullptr;
}

int bind(const Native &native, sqlite3_stmt *statement, int number, const forebay_value &value) {
  const sqlite3_api_routines &api = *native.api;
  switch (value.type) {
  case FOREBAY_NULL:
    return api.bind_null(statement, number);
  case FOREBAY_INTEGER:
  case FOREBAY_BOOLEAN:
  case FOREBAY_UNSIGNED:
    return api.bind_int64(statement, number, value.integer);
  case FOREBAY_FLOAT:
    return api.bind_double(statement, number, value.real);
  case FOREBAY_TEXT:
  case FOREBAY_UUID:
    return api.bind_text(statement, number, data_of(value).data(), value.size, SQLITE_STATIC);
  case FOREBAY_BYTES:
    return api.bind_blob(statement, number, data_of(value).data(), value.size, SQLITE_STATIC);
  case FOREBAY_DECIMAL:
    return bind(native, statement, number, number_for(data_of(value)));
  default: {
    ShortText buffer;
    const std::string_view iso = format_temporal(value, buffer);
    return api.bind_text(statement, number, iso.data(), iso.size(), SQLITE_TRANSIENT);
  }
  }
}

std::shared_ptr<const Shape> describe(const Native &native, sqlite3_stmt *statement) {
  const sqlite3_api_routines &api = *native.api;
  std::vector<forebay_column> columns(api.column_count(statement));
  for (int index = 0; forebay_column & column : columns) {
    column = column_for(api.column_name(statement, index), api.column_decltype(statement, index));
    ++index;
  }
  return columns.empty() ? nullptr : std::make_shared<const Shape>(std::move(columns));
}

void add_row(const Native &native, sqlite3_stmt *statement, const Shape &shape,
             BlockBuilder &builder) {
  int index = 0;
  for (const forebay_column &column : shape.columns())
    add_value(*native.api, native.api->column_value(statement, index++), column, builder);
}

} // namespace forebay::odbc::sqlite
