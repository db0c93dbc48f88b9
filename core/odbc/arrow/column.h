#pragma once

#include <forebay.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace forebay::odbc::arrow {

// One column of a result, in Arrow's layout. Its type is settled only once all its values are in,
// because on SQLite each has its own, and on PostgreSQL each decimal has its own scale.
class Column {
public:
  Column(const forebay_column &described, size_t expected_rows);

  // Takes every `stride`th value. Both throw FOREBAY_DATA_ERROR if no Arrow type holds them all.
  void append(const forebay_value *values, size_t count, size_t stride);
  void finish();

  const std::string &name() const { return name_; }

  // After `finish`.
  const std::string &format() const { return format_; }
  int64_t null_count() const { return null_count_; }
  std::vector<const void *> buffers() const;

private:
  size_t size() const { return slots_.size() - 1; }
  std::string_view data_at(size_t row) const {
    return std::string_view(bytes_).substr(slots_[row], slots_[row + 1] - slots_[row]);
  }

  int64_t slot_for_null(size_t row);
  int64_t slot_for_other_type(const forebay_value &value, size_t row);
  int64_t as_float(int64_t integer) const;
  void check_text() const;
  void check_times() const;
  void pack_booleans();
  void pack_dates();
  void pack_decimals();
  [[noreturn]] void refuse(std::string_view what) const;

  std::string name_;
  forebay_column described_;
  int32_t type_ = FOREBAY_NULL; // of the values so far
  std::string format_;
  int64_t null_count_ = 0;

  std::vector<uint8_t> validity_; // empty if there is no NULL
  // A zero, and then for each row its value's bits, or where its data ends in `bytes_`.
  std::vector<int64_t> slots_{0};
  std::string bytes_;
  std::vector<char> packed_; // for values that are not 8 bytes wide
};

} // namespace forebay::odbc::arrow
