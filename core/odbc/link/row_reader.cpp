#include "odbc/link/row_reader.h"

#include "odbc/link/temporal.h"
#include "pool/text.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace forebay::odbc {
namespace {

constexpr size_t kBufferSize = size_t{64} * 1024;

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

// Inlined, as is what it calls: an optional that is returned through memory stalls the processor.
[[gnu::always_inline]] inline std::optional<int64_t>
timestamp_in(const SQL_TIMESTAMP_STRUCT &parts) {
  const std::optional<int64_t> day = day_number(parts.year, parts.month, parts.day);
  if (!day)
    return std::nullopt;
  const int64_t seconds = (parts.hour * 60 + parts.minute) * 60 + parts.second;
  return *day * kMicrosPerDay + seconds * kMicrosPerSecond + parts.fraction / 1000;
}

void set_number(const StatementHandle &handle, SQLINTEGER name, SQLULEN number) {
  handle.check(handle.odbc.set_stmt_attr(handle.get(), name, odbc_number(number), 0));
}

void set_rowset_size(StatementHandle &handle, size_t rows) {
  set_number(handle, SQL_ATTR_ROW_ARRAY_SIZE, std::max<size_t>(rows, 1));
  handle.rowset.size = rows;
}

// A connection string may ask for another kind of cursor.
bool can_move_back(const StatementHandle &handle) {
  SQLULEN type = 0;
  handle.check(handle.odbc.get_stmt_attr(handle.get(), SQL_ATTR_CURSOR_TYPE, &type, 0, nullptr));
  return type == SQL_CURSOR_STATIC;
}

[[noreturn]] void refuse_temporal(const forebay_column &column) {
  throw Error(FOREBAY_DATA_ERROR,
              text("column \"{}\" holds a date or time that is infinite, zero, finer than a "
                   "microsecond or outside the years 1 to 9999; cast it to text to read it",
                   column.name),
              "22008");
}

// Some drivers add it to a date.
std::string_view without_midnight(std::string_view date) {
  return date.ends_with(" 00:00:00") ? date.substr(0, date.find(' ')) : date;
}

void add_integer_text(BlockBuilder &builder, std::string_view digits,
                      const forebay_column &column) {
  const auto reads_as = [&](auto &number) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return error == std::errc() && end == digits.end();
  };
  if (int64_t number = 0; reads_as(number))
    return builder.add_integer(FOREBAY_INTEGER, number);
  if (uint64_t number = 0; reads_as(number))
    return builder.add_integer(FOREBAY_UNSIGNED, static_cast<int64_t>(number));
  throw Error(FOREBAY_DATA_ERROR,
              text("column \"{}\" holds what is not a 64-bit integer; cast it to text to read it",
                   column.name),
              "22003");
}

} // namespace

// Dates and times are mostly read as text: in ODBC's structs, drivers drop fractions and invent
// days.
RowReader::Cell RowReader::cell_of(Reading reading) const {
  switch (reading) {
  case Reading::integer:
    return {reading, SQL_C_SBIGINT, 8};
  case Reading::unsigned_integer:
    return {reading, SQL_C_UBIGINT, 8};
  case Reading::single_float:
    return {reading, SQL_C_FLOAT, 8};
  case Reading::double_float:
    return {reading, SQL_C_DOUBLE, 8};
  case Reading::boolean:
    return {reading, SQL_C_BIT, 8};
  case Reading::date_struct:
  case Reading::timestamp_struct:
    return {reading, SQL_C_TYPE_TIMESTAMP, sizeof(SQL_TIMESTAMP_STRUCT)};
  case Reading::text:
    return {reading, SQL_C_CHAR, 512};
  case Reading::bytes:
    return {reading, SQL_C_BINARY, 512};
  case Reading::date:
  case Reading::timestamp:
  case Reading::instant:
    if (dialect_.taps_libpq)
      return {reading, 0, 0};
    [[fallthrough]];
  default:
    return {reading, SQL_C_CHAR, 72};
  }
}

void RowReader::lay_out(const Layout &layout) {
  shape_ = layout.shape.get();
  if (std::ranges::equal(cells_, layout.readings, {}, &Cell::reading))
    return;
  cells_.clear();
  row_size_ = 0;
  for (const Reading reading : layout.readings)
    row_size_ += cells_.emplace_back(cell_of(reading)).size();
}

// 0 if not even one row fits.
size_t RowReader::rows_per_fetch(const StatementHandle &handle) const {
  const size_t fitting = kBufferSize / row_size_;
  return dialect_.fetching == Fetching::in_arrays || can_move_back(handle)
             ? fitting
             : std::min<size_t>(fitting, 1);
}

void RowReader::bind(StatementHandle &handle, const Layout &layout) {
  StatementHandle::Rowset &rowset = handle.rowset;
  rowset.passed = 0;
  if (dialect_.fetching == Fetching::unbound || rowset.readings == layout.readings)
    return;
  lay_out(layout);
  const DriverManager &odbc = handle.odbc;
  rowset.readings.clear();
  handle.check(odbc.free_stmt(handle.get(), SQL_UNBIND));
  set_number(handle, SQL_ATTR_ROW_BIND_TYPE, row_size_);
  set_rowset_size(handle, rows_per_fetch(handle));
  handle.check(odbc.set_stmt_attr(handle.get(), SQL_ATTR_ROWS_FETCHED_PTR, &rowset.fetched, 0));
  if (!buffer_)
    buffer_ = std::make_unique_for_overwrite<char[]>(kBufferSize);
  char *at = buffer_.get();
  for (size_t column = 0; rowset.size > 0 && column < cells_.size(); ++column) {
    const Cell cell = cells_[column];
    if (!cell.is_tapped())
      handle.check(odbc.bind_col(handle.get(), column + 1, cell.c_type, at + sizeof(SQLLEN),
                                 cell.width, reinterpret_cast<SQLLEN *>(at)));
    at += cell.size();
  }
  rowset.readings = layout.readings;
}

RowReader::Rows RowReader::read(StatementHandle &handle, const Layout &layout, int64_t affected) {
  builder_.clear();
  lay_out(layout);
  const bool last = handle.rowset.size > 0 ? read_bound(handle) : read_unbound(handle);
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

bool RowReader::read_bound(StatementHandle &handle) {
  StatementHandle::Rowset &rowset = handle.rowset;
  const bool must_fit = dialect_.fetching == Fetching::in_arrays_while_they_fit;
  while (!builder_.full()) {
    if (must_fit)
      mark_unwritten(rowset.size);
    if (!handle.fetch())
      return true;
    const bool last = rowset.fetched < rowset.size;
    const size_t rows =
        must_fit && rowset.fetched > 1 ? rows_that_fit(rowset.fetched) : rowset.fetched;
    add_rows(handle, rows);
    if (rows < rowset.fetched)
      go_on_singly(handle);
    else if (last)
      return true;
  }
  return false;
}

bool RowReader::read_unbound(StatementHandle &handle) {
  while (!builder_.full()) {
    if (!handle.fetch())
      return true;
    for (size_t column = 0; column < cells_.size(); ++column)
      if (cells_[column].is_tapped())
        add_tapped(handle, column);
      else
        add_fetched(handle, column, 0);
  }
  return false;
}

// MariaDB's driver writes no length for a BIT, so an earlier row's NULL would stand. And only a
// struct that it leaves alone tells a NULL from a zero timestamp.
void RowReader::mark_unwritten(size_t rows) {
  constexpr std::array<SQLLEN, 2> kLengthAndMark{0, -1};
  char *first = buffer_.get();
  for (const Cell &cell : cells_) {
    if (cell.reading == Reading::boolean || cell.c_type == SQL_C_TYPE_TIMESTAMP)
      for (size_t row = 0; row < rows; ++row)
        std::memcpy(first + row * row_size_, kLengthAndMark.data(), sizeof kLengthAndMark);
    first += cell.size();
  }
}

size_t RowReader::rows_that_fit(size_t rows) const {
  const char *first = buffer_.get();
  for (const Cell cell : cells_) {
    for (size_t row = 0; !cell.is_fixed() && row < rows; ++row)
      if (!cell.holds(load<SQLLEN>(first + row * row_size_)))
        rows = row;
    first += cell.size();
  }
  return rows;
}

// Reads the first row that has not been read. Seeking takes as long as the rows before it, so it is
// done only once for a result.
void RowReader::go_on_singly(StatementHandle &handle) {
  handle.rowset.readings.clear(); // so that the next result is bound afresh
  set_rowset_size(handle, 1);
  mark_unwritten(1);
  handle.check(handle.odbc.fetch_scroll(handle.get(), SQL_FETCH_ABSOLUTE,
                                        static_cast<SQLLEN>(handle.rowset.passed + 1)));
  add_rows(handle, 1);
}

// The first `rows` of what was last fetched.
void RowReader::add_rows(StatementHandle &handle, size_t rows) {
  const std::span<const Cell> cells = cells_;
  const char *at = buffer_.get();
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; const Cell cell : cells) {
      const auto length = load<SQLLEN>(at);
      const char *data = at + sizeof length;
      if (cell.is_tapped()) {
        add_tapped(handle, column);
      } else if (length == SQL_NULL_DATA) {
        add_null(column, data);
      } else if (cell.holds(length)) {
        add(column, cell.reading, data, length);
      } else {
        if (dialect_.fetching == Fetching::in_arrays)
          handle.check(
              handle.odbc.set_pos(handle.get(), row + 1, SQL_POSITION, SQL_LOCK_NO_CHANGE));
        add_fetched(handle, column, std::max<SQLLEN>(length, 0));
      }
      at += cell.size();
      ++column;
    }
  }
  handle.rowset.passed += rows;
}

void RowReader::add_tapped(StatementHandle &handle, size_t column) {
  const int64_t number = handle.tapped.take();
  if (number == TappedValues::kNull)
    return builder_.add_null();
  add_temporal(column, number == TappedValues::kUnfit ? std::nullopt : std::optional(number));
}

// Adds a value of any size, by SQLGetData.
void RowReader::add_fetched(const StatementHandle &handle, size_t column, size_t expected_size) {
  const Cell cell = cells_[column];
  std::string data(std::max(expected_size + cell.terminator(), size_t{cell.width}), '\1');
  for (size_t size = 0;;) {
    SQLLEN left = 0;
    handle.check(handle.odbc.get_data(handle.get(), column + 1, cell.c_type, data.data() + size,
                                      static_cast<SQLLEN>(data.size() - size), &left));
    if (left == SQL_NULL_DATA)
      return add_null(column, data.data());
    if (cell.is_fixed())
      return add(column, cell.reading, data.data(), 0);
    const size_t room = data.size() - cell.terminator();
    if (left >= 0 && size + left <= room)
      return add(column, cell.reading, data.data(), size + left);
    data.resize((left >= 0 ? size + left : 2 * room) + cell.terminator());
    size = room;
  }
}

void RowReader::add_null(size_t column, const char *data) {
  if (cells_[column].c_type == SQL_C_TYPE_TIMESTAMP && load<SQL_TIMESTAMP_STRUCT>(data).year == 0)
    refuse_temporal(shape_->columns()[column]);
  builder_.add_null();
}

// `size` means nothing for a reading of fixed size.
[[gnu::always_inline]] inline void RowReader::add(size_t column, Reading reading, const char *data,
                                                  size_t size) {
  switch (reading) {
  case Reading::integer:
    return builder_.add_integer(FOREBAY_INTEGER, load<int64_t>(data));
  case Reading::unsigned_integer: {
    const auto bits = load<int64_t>(data);
    return builder_.add_integer(bits < 0 ? FOREBAY_UNSIGNED : FOREBAY_INTEGER, bits);
  }
  case Reading::integer_text:
    return add_integer_text(builder_, {data, size}, shape_->columns()[column]);
  case Reading::single_float:
    return builder_.add_float(widen(load<float>(data)));
  case Reading::double_float:
    return builder_.add_float(load<double>(data));
  case Reading::boolean:
    return builder_.add_integer(FOREBAY_BOOLEAN, data[0] != 0 ? 1 : 0);
  case Reading::text:
    return builder_.add_data(FOREBAY_TEXT, {data, size});
  case Reading::bytes:
    return builder_.add_data(FOREBAY_BYTES, {data, size});
  case Reading::uuid:
    for (char &digit : builder_.add_editable(FOREBAY_UUID, {data, size}))
      digit = digit >= 'A' && digit <= 'F' ? static_cast<char>(digit - 'A' + 'a') : digit;
    return;
  case Reading::decimal:
    // Drivers use the point of the process's locale.
    std::ranges::replace(builder_.add_editable(FOREBAY_DECIMAL, {data, size}), ',', '.');
    return;
  case Reading::date:
    return add_temporal(column, parse_date(without_midnight({data, size})));
  case Reading::date_struct: {
    const auto parts = load<SQL_TIMESTAMP_STRUCT>(data);
    return add_temporal(column, day_number(parts.year, parts.month, parts.day));
  }
  case Reading::time:
    return add_temporal(column, parse_time({data, size}));
  case Reading::timestamp_struct:
    return add_temporal(column, timestamp_in(load<SQL_TIMESTAMP_STRUCT>(data)));
  default:
    return add_temporal(column, parse_timestamp({data, size}));
  }
}

inline void RowReader::add_temporal(size_t column, const std::optional<int64_t> &value) {
  const forebay_column &described = shape_->columns()[column];
  if (!value)
    refuse_temporal(described);
  builder_.add_integer(described.type, *value);
}

} // namespace forebay::odbc
