#include "odbc/link/block_builder.h"

#include <atomic>
#include <cstring>
#include <new>

namespace forebay::odbc {

Shape::Shape(std::vector<forebay_column> columns) : columns_(std::move(columns)) {
  static std::atomic<uint64_t> count{0};
  id_ = count.fetch_add(1, std::memory_order_relaxed) + 1;
  for (const forebay_column &column : columns_)
    names_.append(column.name).push_back('\0');
  const char *name = names_.data();
  for (forebay_column &column : columns_) {
    column.name = name;
    name += std::strlen(name) + 1;
  }
}

std::unique_ptr<Block> pop_block(Blocks &blocks) {
  std::unique_ptr<Block> first = std::move(blocks.front());
  blocks.pop_front();
  return first;
}

std::unique_ptr<Block> join_blocks(Blocks &blocks) {
  if (blocks.size() == 1)
    return pop_block(blocks);
  BlockBuilder builder;
  for (const std::unique_ptr<Block> &block : blocks)
    for (const forebay_value &value : block->cells())
      builder.add(value);
  return builder.finish(blocks.front()->column_owner, blocks.front()->affected);
}

void BlockBuilder::clear() {
  values_.clear();
  bytes_.clear();
}

std::unique_ptr<Block> BlockBuilder::finish(const std::shared_ptr<const Shape> &shape,
                                            int64_t affected) {
  void *memory =
      Block::operator new(sizeof(Block) + values_.size() * sizeof(forebay_value) + bytes_.size());
  std::unique_ptr<Block> block(::new (memory) Block{});
  auto *values = reinterpret_cast<forebay_value *>(block.get() + 1);
  char *data = reinterpret_cast<char *>(values + values_.size());
  bytes_.copy(data, bytes_.size());
  block->values = values;
  for (forebay_value value : values_) {
    if (has_data(value.type)) {
      value.data = data;
      data += value.size + 1;
    }
    *values++ = value;
  }
  block->struct_size = sizeof(forebay_result);
  block->affected = affected;
  if (shape) {
    block->column_count = shape->columns().size();
    block->columns = shape->columns().data();
    block->row_count = values_.size() / block->column_count;
    block->shape = shape->id();
    block->column_owner = shape;
  }
  clear();
  return block;
}

void BlockBuilder::trim() {
  constexpr size_t kKeptBytes = size_t{16} * 1024;
  if (values_.capacity() * sizeof(forebay_value) > kKeptBytes)
    std::vector<forebay_value>().swap(values_);
  if (bytes_.capacity() > kKeptBytes)
    std::string().swap(bytes_);
}

} // namespace forebay::odbc
