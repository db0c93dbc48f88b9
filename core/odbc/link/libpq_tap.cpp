#include "odbc/link/libpq_tap.h"

#include "odbc/link/libpq.h"
#include "odbc/link/pgconn_search.h"
#include "odbc/link/temporal.h"
#include "pool/text.h"

#include <array>
#include <atomic>
#include <charconv>
#include <new>

namespace forebay::odbc {
namespace {

enum TypeOid : unsigned {
  kTextOid = 25,
  kVarcharOid = 1043,
  kDateOid = 1082,
  kTimestampOid = 1114,
  kTimestamptzOid = 1184
};

// The offset is such as +02, -03:30 or +00:53:28.
std::optional<int64_t> parse_timestamptz(std::string_view text) {
  constexpr size_t kShortestTimestamp = 19;
  std::array<char, 8> clock{'0', '0', ':', '0', '0', ':', '0', '0'};
  const size_t sign = text.find_first_of("+-", kShortestTimestamp);
  if (sign == std::string_view::npos || text.size() - sign - 1 > clock.size())
    return std::nullopt;
  text.copy(clock.data(), clock.size(), sign + 1);
  const std::optional<int64_t> local = parse_timestamp(text.substr(0, sign));
  const std::optional<int64_t> offset = parse_time({clock.data(), clock.size()});
  if (!local || !offset)
    return std::nullopt;
  const int64_t instant = text[sign] == '+' ? *local - *offset : *local + *offset;
  return in_calendar({.type = FOREBAY_INSTANT, .integer = instant}) ? std::optional(instant)
                                                                    : std::nullopt;
}

TemporalParser parser_of(unsigned type) {
  switch (type) {
  case kDateOid:
    return parse_date;
  case kTimestampOid:
    return parse_timestamp;
  case kTimestamptzOid:
    return parse_timestamptz;
  default:
    return nullptr;
  }
}

} // namespace

void TappedValues::clear() noexcept {
  constexpr size_t kKeptNumbers = 256;
  if (numbers.capacity() > kKeptNumbers)
    std::vector<int64_t>().swap(numbers);
  numbers.clear();
  taken = 0;
  out_of_memory = false;
}

void TappedValues::refuse_mismatch() const {
  if (out_of_memory)
    throw std::bad_alloc();
  throw Error(FOREBAY_NOT_SUPPORTED,
              "this result's dates and timestamps cannot be read exactly: that needs psqlodbc on "
              "the shared libpq.so.5, giving the server's own results; cast them to text",
              "HYC00");
}

void LibpqTap::attach(const ConnectionHandle &connection, Link &link) {
  static std::atomic<uint64_t> count{0};
  const decltype(Libpq::status) drivers_own = connection.driver_symbol("PQstatus");
  if (drivers_own == nullptr || drivers_own != libpq().status)
    return;
  const std::string version = connection.info_text(SQL_DBMS_VER);
  int major_version = 0;
  std::from_chars(version.data(), version.data() + version.size(), major_version);
  const std::string unique_query = text("SELECT 'Forebay {}'", ++count);
  link.run(unique_query);
  void *found = find_pgconn(connection.driver_handle(), major_version, unique_query);
  if (found != nullptr && libpq().register_event_proc(found, on_event, "forebay", this) != 0)
    pgconn_ = found;
}

bool LibpqTap::has_ended() const noexcept {
  return was_destroyed_ || (pgconn_ != nullptr && libpq().status(pgconn_) != Libpq::kConnectionOk);
}

int LibpqTap::on_event(int event, void *details, void *tap) noexcept {
  auto &self = *static_cast<LibpqTap *>(tap);
  if (event == Libpq::kConnectionDestroyed) {
    self.pgconn_ = nullptr;
    self.was_destroyed_ = true;
  }
  if (event != Libpq::kResultCreated)
    return 1;
  const void *result = static_cast<const Libpq::ResultEvent *>(details)->result;
  try {
    if (libpq().row_count(result) == 0)
      self.note_parameters(result);
    else if (self.values_ != nullptr && !self.values_->out_of_memory)
      self.note_values(result);
  } catch (...) { // nothing may pass through libpq, and only allocation can fail
    if (self.values_ != nullptr)
      self.values_->out_of_memory = true;
  }
  return 1;
}

// A result may be a whole one, or a single row.
void LibpqTap::note_values(const void *result) {
  const Libpq &pq = libpq();
  columns_.clear();
  for (int column = 0, count = pq.column_count(result); column < count; ++column)
    if (const TemporalParser parse = parser_of(pq.column_type(result, column)))
      columns_.push_back({column, parse});
  for (int row = 0, count = columns_.empty() ? 0 : pq.row_count(result); row < count; ++row)
    for (const auto &[column, parse] : columns_)
      values_->numbers.push_back(
          pq.is_null(result, row, column) != 0
              ? TappedValues::kNull
              : parse(pq.value(result, row, column)).value_or(TappedValues::kUnfit));
}

void LibpqTap::note_parameters(const void *result) {
  text_parameters_.clear();
  for (int index = 0, count = libpq().parameter_count(result); index < count; ++index) {
    const unsigned type = libpq().parameter_type(result, index);
    text_parameters_.push_back(type == kTextOid || type == kVarcharOid);
  }
}

} // namespace forebay::odbc
