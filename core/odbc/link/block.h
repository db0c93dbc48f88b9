#pragma once

#include <forebay.h>

#include <cstddef>
#include <memory>
#include <string_view>

namespace forebay::odbc {

class Shape;

// A forebay_result that owns what it points to, so it outlives its statement and its link. Its
// values and their bytes follow it in one allocation; `delete` frees them all.
struct Block : forebay_result {
  static void *operator new(size_t size) { return ::operator new(size); }
  static void operator delete(void *block) { ::operator delete(block); }

  const forebay_value &at(size_t row, size_t column) const {
    return values[row * column_count + column];
  }
  // Empty for NULL, and for the types that have no `data`.
  std::string_view text_at(size_t row, size_t column) const {
    return {at(row, column).data, at(row, column).size};
  }

  std::shared_ptr<const Shape> column_owner;
};

} // namespace forebay::odbc
