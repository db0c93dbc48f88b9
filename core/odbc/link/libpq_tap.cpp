#include "odbc/link/libpq_tap.h"

#include "odbc/link/libpq.h"
#include "odbc/link/temporal.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <new>
#include <system_error>

namespace forebay::odbc {
namespace {

enum TypeOid : unsigned {
  kTextOid = 25,
  kVarcharOid = 1043,
  kDateOid = 1082,
  kTimestampOid = 1114,
  kTimestamptzOid = 1184
};

// Copies memory that may not be there. The kernel reads it, and reports a bad address as an error.
class MemoryProbe {
public:
  MemoryProbe() {
    if (pipe2(ends_.data(), O_CLOEXEC | O_NONBLOCK) != 0)
      throw std::system_error(errno, std::generic_category(), "pipe");
  }
  MemoryProbe(const MemoryProbe &) = delete;
  MemoryProbe &operator=(const MemoryProbe &) = delete;
  ~MemoryProbe() { std::ranges::for_each(ends_, ::close); }

  // What cannot be read is zero.
  template <size_t Bytes> std::array<uintptr_t, Bytes / sizeof(uintptr_t)> copy(uintptr_t from) {
    constexpr size_t kPage = 4096;
    std::array<uintptr_t, Bytes / sizeof(uintptr_t)> words{};
    for (size_t done = 0; done < Bytes;) {
      const size_t size = std::min(Bytes - done, kPage - (from + done) % kPage);
      // Not `write`, where a sanitizer would object to the range.
      if (syscall(SYS_write, ends_[1], from + done, size) != static_cast<long>(size) ||
          ::read(ends_[0], reinterpret_cast<char *>(words.data()) + done, size) < 0)
        break;
      done += size;
    }
    return words;
  }

private:
  std::array<int, 2> ends_{};
};

// psqlodbc has no call that gives its PGconn, but its connection handle points to it. Each pointer
// there is put to libpq's accessors, which only read a number from the struct. They are given a
// copy, so a wrong guess is harmless, and the layout of neither library is assumed.
void *find_pgconn(const void *driver_handle, int major_version) {
  constexpr size_t kHandleBytes = size_t{16} * 1024; // both several times the real size
  constexpr size_t kPgconnBytes = 4096;
  constexpr uint64_t kAddressEnd = uint64_t{1} << 56U;
  const Libpq &pq = libpq();
  MemoryProbe memory;
  for (const uintptr_t word :
       memory.copy<kHandleBytes>(reinterpret_cast<uintptr_t>(driver_handle))) {
    if (word <= UINT16_MAX || word >= kAddressEnd || word % alignof(std::max_align_t) != 0)
      continue;
    const auto guess = memory.copy<kPgconnBytes>(word);
    if (pq.status(guess.data()) == Libpq::kConnectionOk && pq.protocol_version(guess.data()) == 3 &&
        pq.server_version(guess.data()) / 10'000 == major_version)
      return reinterpret_cast<void *>(word);
  }
  return nullptr;
}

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

void *LibpqTap::attach(const ConnectionHandle &connection) {
  const decltype(Libpq::status) drivers_own = connection.driver_symbol("PQstatus");
  if (drivers_own == nullptr || drivers_own != libpq().status)
    return nullptr;
  const std::string version = connection.info_text(SQL_DBMS_VER);
  int major_version = 0;
  std::from_chars(version.data(), version.data() + version.size(), major_version);
  void *pgconn = find_pgconn(connection.driver_handle(), major_version);
  if (pgconn != nullptr)
    libpq().register_event_proc(pgconn, on_event, "forebay", this);
  return pgconn;
}

int LibpqTap::on_event(int event, void *details, void *tap) noexcept {
  if (event != Libpq::kResultCreated)
    return 1;
  auto &self = *static_cast<LibpqTap *>(tap);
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
