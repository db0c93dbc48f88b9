#pragma once

#include "odbc/link/block.h"

#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace forebay::odbc {

// The columns of a result. Blocks share it.
class Shape {
public:
  // Copies the names.
  explicit Shape(std::vector<forebay_column> columns);
  Shape(const Shape &) = delete;
  Shape &operator=(const Shape &) = delete;

  const std::vector<forebay_column> &columns() const { return columns_; }
  uint64_t id() const { return id_; }

private:
  std::vector<forebay_column> columns_;
  std::string names_;
  uint64_t id_;
};

// For a result that Forebay makes itself.
std::shared_ptr<const Shape> shape_named(std::initializer_list<const char *> names, int32_t type);

// Takes the first of `blocks`, which must have one.
std::unique_ptr<Block> pop_block(Blocks &blocks);

// One block with the rows of all, which are one result's.
std::unique_ptr<Block> join_blocks(Blocks &blocks);

// Of a result and those that follow it, the first that has columns; or else the last.
std::unique_ptr<Block> first_with_columns(std::unique_ptr<Block> result);

// Tells the first of one result's blocks how many rows they have.
void count_rows(const Blocks &blocks);

// Gathers values, row by row. A link has one, so a small result costs one allocation.
class BlockBuilder {
public:
  void add_null() { values_.emplace_back(); }
  void add_integer(int32_t type, int64_t integer) { start(type).integer = integer; }
  void add_float(double real) { start(FOREBAY_FLOAT).real = real; }
  void add_data(int32_t type, std::string_view data) {
    start(type).size = data.size();
    bytes_.append(data).push_back('\0');
  }
  void add(const forebay_value &value) {
    if (has_data(value.type))
      add_data(value.type, data_of(value));
    else
      values_.push_back(value);
  }
  // Gives the copy, which lasts until the next value is added.
  std::span<char> add_editable(int32_t type, std::string_view data) {
    add_data(type, data);
    return {bytes_.data() + bytes_.size() - data.size() - 1, data.size()};
  }

  // Time to finish the block, at the end of a row.
  bool full() const { return values_.size() >= kFullValues || bytes_.size() >= kFullBytes; }
  // Drops what an error left behind.
  void clear();
  // `shape` is null for a statement that gives no rows.
  std::unique_ptr<Block> finish(const std::shared_ptr<const Shape> &shape, int64_t affected);
  std::unique_ptr<Block> no_rows(int64_t affected) {
    clear();
    return finish(nullptr, affected);
  }
  // After a result's last block: gives back the memory that a large one took.
  void trim();

private:
  static constexpr size_t kFullValues = 2048;
  static constexpr size_t kFullBytes = size_t{256} * 1024;

  // In place: copying a value whose fields were just written stalls the processor.
  forebay_value &start(int32_t type) {
    forebay_value &value = values_.emplace_back();
    value.type = type;
    return value;
  }

  std::vector<forebay_value> values_;
  std::string bytes_; // the data of each value that has some, in order
};

} // namespace forebay::odbc
