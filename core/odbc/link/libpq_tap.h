#pragma once

#include "odbc/link/connection_handle.h"

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace forebay::odbc {

// The dates, timestamps and instants of all of a statement's results, row by row.
struct TappedValues {
  static constexpr int64_t kNull = std::numeric_limits<int64_t>::min();
  static constexpr int64_t kUnfit = kNull + 1; // no forebay_value holds it

  // Both throw if the driver's rows are not those that were tapped.
  int64_t take() {
    if (taken == numbers.size())
      refuse_mismatch();
    return numbers[taken++];
  }
  void expect_all_taken() const {
    if (taken != numbers.size())
      refuse_mismatch();
  }
  void clear() noexcept;

  std::vector<int64_t> numbers;
  size_t taken = 0;
  bool out_of_memory = false;

private:
  [[noreturn]] void refuse_mismatch() const;
};

using TemporalParser = std::optional<int64_t> (*)(std::string_view text);

// Sees what PostgreSQL sends, through libpq's event system, before psqlodbc converts it. The driver
// drops the era of a date and the offset of an instant, and invents what it cannot parse, whichever
// C type is asked for.
class LibpqTap {
public:
  LibpqTap() = default;
  LibpqTap(const LibpqTap &) = delete;
  LibpqTap &operator=(const LibpqTap &) = delete;

  // Taps nothing if the driver is not on the shared libpq. It must outlive the connection's use.
  void attach(const ConnectionHandle &connection, Link &link);
  // The driver's. Null if nothing is tapped, and once the driver has given the connection up.
  void *pgconn() const { return pgconn_; }
  bool has_ended() const noexcept;

  // Null, between the link's own statements.
  void send_to(TappedValues *values) { values_ = values; }

  // Of the statement that the driver has just had described.
  bool parameter_is_text(size_t index) const {
    return index < text_parameters_.size() && text_parameters_[index];
  }

private:
  struct Column {
    int number;
    TemporalParser parse;
  };

  static int on_event(int event, void *details, void *tap) noexcept;
  void note_values(const void *result);
  void note_parameters(const void *result);

  void *pgconn_ = nullptr;
  bool was_destroyed_ = false;
  TappedValues *values_ = nullptr;
  std::vector<Column> columns_; // kept only for its memory
  std::vector<bool> text_parameters_;
};

} // namespace forebay::odbc
