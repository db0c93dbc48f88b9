#pragma once

#include <forebay.h>

#include <cstddef>
#include <list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace forebay::odbc {

class Shape;
struct Block;

using Blocks = std::list<std::unique_ptr<Block>>;

// One diagnostic record of a driver's.
struct Diagnostic {
  std::string sqlstate;
  std::string text;
  int32_t native = 0;
};

// True for the types whose values are in `data` and `size`.
constexpr bool has_data(int32_t type) {
  return type == FOREBAY_TEXT || type == FOREBAY_BYTES || type == FOREBAY_DECIMAL ||
         type == FOREBAY_UUID;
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

  void set_messages(std::vector<Diagnostic> diagnostics);
  // The later results of the same text, each in one block.
  void set_following(Blocks results);
  // Null if there is none. The rest go with it.
  std::unique_ptr<Block> take_next();

  std::shared_ptr<const Shape> column_owner;
  struct Messages {
    std::vector<Diagnostic> diagnostics;
    std::vector<forebay_message> views;
  };
  std::unique_ptr<Messages> message_owner;
  Blocks following;
};

} // namespace forebay::odbc
