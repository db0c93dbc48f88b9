#pragma once

#include <forebay.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace forebay::odbc {

class Shape;

// True for the types whose values are in `data` and `size`.
constexpr bool has_data(int32_t type) {
  return type == FOREBAY_TEXT || type == FOREBAY_BYTES || type == FOREBAY_DECIMAL;
}

inline std::string_view data_of(const forebay_value &value) {
  return value.size == 0 ? "" : std::string_view(value.data, value.size);
}

// A forebay_result that owns what it points to, so it outlives its statement and its link. Its
// values and their bytes follow it in one allocation; `delete` frees them all.
struct Block : forebay_result {
  static void *operator new(size_t size) { return ::operator new(size); }
  static void operator delete(void *block) { ::operator delete(block); }

  std::span<const forebay_value> cells() const { return {values, row_count * column_count}; }
  const forebay_value &at(size_t row, size_t column) const {
    return values[row * column_count + column];
  }
  // Empty for NULL, and for the types that have no `data`.
  std::string_view text_at(size_t row, size_t column) const { return data_of(at(row, column)); }

  std::shared_ptr<const Shape> column_owner;
};

} // namespace forebay::odbc
