#include "odbc/link/row_reader.h"

#include "odbc/link/temporal.h"
#include "pool/text.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstring>

namespace forebay::odbc {
namespace {

constexpr size_t kBufferSize = size_t{64} * 1024;

// How a column is bound. In the buffer, a row is a length and then `width` bytes for each column.
struct Cell {
  SQLSMALLINT c_type;
  size_t width;

  bool is_fixed() const { return c_type != SQL_C_CHAR && c_type != SQL_C_BINARY; }
  size_t terminator() const { return c_type == SQL_C_CHAR ? 1 : 0; }
  size_t size() const { return sizeof(SQLLEN) + width; }
};

// Dates and times are mostly read as text: in ODBC's structs, drivers drop fractions and invent
// days.
Cell cell_of(Reading reading) {
  switch (reading) {
  case Reading::integer:
    return {SQL_C_SBIGINT, 8};
  case Reading::unsigned_integer:
    return {SQL_C_UBIGINT, 8};
  case Reading::single_float:
    return {SQL_C_FLOAT, 8};
  case Reading::double_float:
    return {SQL_C_DOUBLE, 8};
  case Reading::boolean:
    return {SQL_C_BIT, 8};
  case Reading::timestamp_struct:
    return {SQL_C_TYPE_TIMESTAMP, sizeof(SQL_TIMESTAMP_STRUCT)};
  case Reading::text:
    return {SQL_C_CHAR, 512};
  case Reading::bytes:
    return {SQL_C_BINARY, 512};
  default:
    return {SQL_C_CHAR, 72};
  }
}

size_t row_size(const Layout &layout) {
  size_t size = 0;
  for (const Reading reading : layout.readings)
    size += cell_of(reading).size();
  return size;
}

// MariaDB's driver writes no length for a BIT, so an earlier row's NULL would stand.
void clear_lengths(char *row, const Layout &layout) {
  for (const Reading reading : layout.readings) {
    std::memset(row, 0, sizeof(SQLLEN));
    row += cell_of(reading).size();
  }
}

template <typename Number> Number load(const char *data) {
  Number number;
  std::memcpy(&number, data, sizeof number);
  return number;
}

// The double that prints as the float does, so that 0.1 comes back as 0.1.
double widen(float single) {
  ShortText digits;
  double wide = single;
  std::from_chars(digits.begin(), std::to_chars(digits.begin(), digits.end(), single).ptr, wide);
  return wide;
}

std::optional<int64_t> timestamp_in(const SQL_TIMESTAMP_STRUCT &parts) {
  const std::optional<int64_t> day = day_number(parts.year, parts.month, parts.day);
  if (!day)
    return std::nullopt;
  const int64_t seconds = (parts.hour * 60 + parts.minute) * 60 + parts.second;
  return *day * kMicrosPerDay + seconds * kMicrosPerSecond + parts.fraction / 1000;
}

// psqlodbc gives infinity as the last second of 9999, and what it cannot parse, such as the year
// 12345, as midnight on this day of the month, in the local zone.
bool may_be_invented(const SQL_TIMESTAMP_STRUCT &parts) {
  using namespace std::chrono;
  if (parts.hour != 0 || parts.minute != 0 || parts.second != 0)
    return parts.year == 9999;
  const sys_days today = floor<days>(system_clock::now());
  return std::ranges::any_of(std::array{-2, -1, 0, 1}, [&](int offset) {
    return year_month_day(today + days(offset)).day() == day(parts.day);
  });
}

// A timestamp of the current row, once more. Nothing for NULL.
std::optional<std::string> read_as_text(const StatementHandle &handle, size_t column) {
  ShortText as_text{};
  SQLLEN length = 0;
  handle.check(handle.odbc.get_data(handle.get(), column + 1, SQL_C_CHAR, as_text.data(),
                                    as_text.size() - 1, &length));
  if (length == SQL_NULL_DATA)
    return std::nullopt;
  return as_text.data();
}

[[noreturn]] void refuse_temporal(const forebay_column &column) {
  throw Error(FOREBAY_DATA_ERROR,
              text("column \"{}\" holds a date or time that is infinite, zero, finer than a "
                   "microsecond or outside the years 1 to 9999; cast it to text to read it",
                   column.name),
              "22008");
}

} // namespace

// 0 if the columns are not bound.
size_t RowReader::rows_per_fetch(const Layout &layout) const {
  if (dialect_.fetching == Fetching::unbound)
    return 0;
  const size_t fitting = kBufferSize / row_size(layout);
  return dialect_.fetching == Fetching::bound ? std::min<size_t>(fitting, 1) : fitting;
}

void RowReader::bind(StatementHandle &handle, const Layout &layout) {
  if (dialect_.fetching == Fetching::unbound || handle.bound_columns == layout.readings)
    return;
  const DriverManager &odbc = handle.odbc;
  handle.bound_columns.clear();
  handle.check(odbc.free_stmt(handle.get(), SQL_UNBIND));
  const size_t rows = rows_per_fetch(layout);
  if (dialect_.fetching == Fetching::in_arrays) {
    const auto set = [&](SQLINTEGER name, SQLPOINTER value) {
      handle.check(odbc.set_stmt_attr(handle.get(), name, value, 0));
    };
    set(SQL_ATTR_ROW_BIND_TYPE, odbc_number(row_size(layout)));
    set(SQL_ATTR_ROW_ARRAY_SIZE, odbc_number(std::max<size_t>(rows, 1)));
    set(SQL_ATTR_ROWS_FETCHED_PTR, &handle.rows_fetched);
  }
  if (!buffer_)
    buffer_ = std::make_unique_for_overwrite<char[]>(kBufferSize);
  char *at = buffer_.get();
  for (size_t column = 0; rows > 0 && column < layout.readings.size(); ++column) {
    const Cell cell = cell_of(layout.readings[column]);
    handle.check(odbc.bind_col(handle.get(), column + 1, cell.c_type, at + sizeof(SQLLEN),
                               static_cast<SQLLEN>(cell.width), reinterpret_cast<SQLLEN *>(at)));
    at += cell.size();
  }
  handle.bound_columns = layout.readings;
}

RowReader::Rows RowReader::read(StatementHandle &handle, const Layout &layout, int64_t affected) {
  builder_.clear();
  const bool last =
      rows_per_fetch(layout) > 0 ? read_bound(handle, layout) : read_unbound(handle, layout);
  Rows rows{builder_.finish(layout.shape, affected), last};
  if (last)
    builder_.trim();
  return rows;
}

Blocks RowReader::read_all(StatementHandle &handle, const Layout &layout, int64_t affected) {
  Blocks blocks;
  if (!layout.shape) {
    blocks.push_back(no_rows(affected));
    return blocks;
  }
  bind(handle, layout);
  for (bool last = false; !last;) {
    Rows rows = read(handle, layout, affected);
    blocks.push_back(std::move(rows.block));
    last = rows.last;
  }
  count_rows(blocks);
  return blocks;
}

bool RowReader::read_bound(StatementHandle &handle, const Layout &layout) {
  const size_t asked = rows_per_fetch(layout);
  while (!builder_.full()) {
    if (dialect_.fetching == Fetching::bound)
      clear_lengths(buffer_.get(), layout);
    if (!handle.fetch())
      return true;
    const size_t rows = asked == 1 ? 1 : handle.rows_fetched;
    const char *at = buffer_.get();
    for (Place place{handle, layout, 0, 0}; place.row < rows; ++place.row) {
      for (place.column = 0; place.column < layout.readings.size(); ++place.column) {
        const Cell cell = cell_of(layout.readings[place.column]);
        const auto length = load<SQLLEN>(at);
        if (length == SQL_NULL_DATA) {
          add_null(place);
        } else if (cell.is_fixed()) {
          add(place, {at + sizeof length, cell.width});
        } else if (length >= 0 && length + cell.terminator() <= cell.width) {
          add(place, {at + sizeof length, static_cast<size_t>(length)});
        } else {
          seek(place);
          add_fetched(place, std::max<SQLLEN>(length, 0));
        }
        at += cell.size();
      }
    }
    if (rows < asked)
      return true;
  }
  return false;
}

bool RowReader::read_unbound(StatementHandle &handle, const Layout &layout) {
  while (!builder_.full()) {
    if (!handle.fetch())
      return true;
    for (Place place{handle, layout, 0, 0}; place.column < layout.readings.size(); ++place.column)
      add_fetched(place, 0);
  }
  return false;
}

// Readies a row for SQLGetData.
void RowReader::seek(const Place &place) const {
  if (dialect_.fetching == Fetching::in_arrays)
    place.handle.check(place.handle.odbc.set_pos(place.handle.get(), place.row + 1, SQL_POSITION,
                                                 SQL_LOCK_NO_CHANGE));
}

// Adds a value of any size, by SQLGetData.
void RowReader::add_fetched(const Place &place, size_t expected_size) {
  const StatementHandle &handle = place.handle;
  const Cell cell = cell_of(place.layout.readings[place.column]);
  std::string data(std::max(expected_size + cell.terminator(), cell.width), '\0');
  for (size_t size = 0;;) {
    SQLLEN left = 0;
    handle.check(handle.odbc.get_data(handle.get(), place.column + 1, cell.c_type,
                                      data.data() + size, static_cast<SQLLEN>(data.size() - size),
                                      &left));
    if (left == SQL_NULL_DATA)
      return add_null(place);
    if (cell.is_fixed())
      return add(place, data);
    const size_t room = data.size() - cell.terminator();
    if (left >= 0 && size + left <= room)
      return add(place, {data.data(), size + left});
    data.resize((left >= 0 ? size + left : 2 * room) + cell.terminator());
    size = room;
  }
}

void RowReader::add_null(const Place &place) {
  // A database has either infinite timestamps or zero ones.
  if (place.layout.readings[place.column] == Reading::timestamp_struct &&
      dialect_.infinity_text.empty() && read_as_text(place.handle, place.column))
    refuse_temporal(place.layout.shape->columns()[place.column]);
  builder_.add_null();
}

void RowReader::add(const Place &place, std::string_view data) {
  const Reading reading = place.layout.readings[place.column];
  switch (reading) {
  case Reading::integer:
    return builder_.add_integer(FOREBAY_INTEGER, load<int64_t>(data.data()));
  case Reading::unsigned_integer: {
    const auto bits = load<int64_t>(data.data());
    return builder_.add_integer(bits < 0 ? FOREBAY_UNSIGNED : FOREBAY_INTEGER, bits);
  }
  case Reading::single_float:
    return builder_.add_float(widen(load<float>(data.data())));
  case Reading::double_float:
    return builder_.add_float(load<double>(data.data()));
  case Reading::boolean:
    return builder_.add_integer(FOREBAY_BOOLEAN, data[0] != 0 ? 1 : 0);
  case Reading::text:
  case Reading::bytes:
    return builder_.add_data(value_type(reading), data);
  case Reading::uuid:
    for (char &digit : builder_.add_editable(FOREBAY_UUID, data))
      digit = digit >= 'A' && digit <= 'F' ? static_cast<char>(digit - 'A' + 'a') : digit;
    return;
  case Reading::decimal:
    // Drivers use the point of the process's locale.
    std::ranges::replace(builder_.add_editable(FOREBAY_DECIMAL, data), ',', '.');
    return;
  default:
    return add_temporal(place, reading, data);
  }
}

void RowReader::add_temporal(const Place &place, Reading reading, std::string_view data) {
  std::string again;
  if (reading == Reading::timestamp_struct && !dialect_.infinity_text.empty() &&
      may_be_invented(load<SQL_TIMESTAMP_STRUCT>(data.data()))) {
    seek(place);
    data = again = read_as_text(place.handle, place.column).value_or("");
    reading = Reading::timestamp;
  }
  std::optional<int64_t> value;
  if (reading == Reading::date)
    value = parse_date(data);
  else if (reading == Reading::time)
    value = parse_time(data);
  else if (reading == Reading::timestamp_struct)
    value = timestamp_in(load<SQL_TIMESTAMP_STRUCT>(data.data()));
  else if (data != dialect_.infinity_text || !is_infinite(place))
    value = parse_timestamp(data);
  if (!value)
    refuse_temporal(place.layout.shape->columns()[place.column]);
  builder_.add_integer(value_type(reading), *value);
}

bool RowReader::is_infinite(const Place &place) const {
  if (dialect_.infinity_text.empty())
    return false;
  // Seeking also lets a value that SQLGetData has already given be read again.
  seek(place);
  double number = 0;
  place.handle.check(place.handle.odbc.get_data(place.handle.get(), place.column + 1, SQL_C_DOUBLE,
                                                &number, sizeof number, nullptr));
  return std::isinf(number);
}

} // namespace forebay::odbc
