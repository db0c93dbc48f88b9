#pragma once

// Each output of forebay.h, laid out as a flat list of values.

#include <forebay.h>

#include <array>
#include <cstring>
#include <span>
#include <vector>

namespace forebay::binding {

// Its values point into the outputs, which must outlast it.
using Reply = std::vector<forebay_value>;

using Name = std::array<char, 512>;

struct Pools {
  static constexpr size_t kMost = 16'384; // as in docs/limits.md
  std::vector<forebay_pool> handles = std::vector<forebay_pool>(kMost);
  size_t count = 0;
};

inline bool has_data(int32_t type) {
  return type == FOREBAY_TEXT || type == FOREBAY_BYTES || type == FOREBAY_DECIMAL ||
         type == FOREBAY_UUID;
}

inline void put(Reply &reply, std::integral auto number) {
  reply.push_back({.type = FOREBAY_INTEGER, .integer = static_cast<int64_t>(number)});
}

inline void put(Reply &reply, const char *text) {
  reply.push_back({.type = FOREBAY_TEXT, .data = text, .size = std::strlen(text)});
}

template <typename... Fields> void put_each(Reply &reply, const Fields &...fields) {
  (put(reply, fields), ...);
}

inline void put(Reply &reply, const Name &name) { put(reply, name.data()); }

inline void put(Reply &reply, const forebay_run *run) {
  put(reply, reinterpret_cast<intptr_t>(run));
}

inline void put(Reply &reply, const forebay_progress &progress) { put(reply, progress.affected); }

inline void put(Reply &reply, const forebay_error *error) {
  put_each(reply, forebay_error_status(error), forebay_error_sqlstate(error),
           forebay_error_message(error), forebay_error_native(error));
}

inline void put(Reply &reply, const Pools &pools) {
  for (size_t index = 0; index < pools.count && index < Pools::kMost; ++index) {
    put(reply, pools.handles[index]);
  }
}

// Every field after the size, in order; a language reads as many as it has names for.
inline void put(Reply &reply, const forebay_stats &stats) {
  std::array<int64_t, (sizeof stats - offsetof(forebay_stats, ready)) / sizeof(int64_t)> fields{};
  std::memcpy(fields.data(), &stats.ready, sizeof fields);
  for (const int64_t field : fields) {
    put(reply, field);
  }
}

inline void put(Reply &reply, const forebay_label_list *list) {
  for (const forebay_label &label : std::span(list->labels, list->count)) {
    put_each(reply, label.name, label.value);
  }
}

inline void put(Reply &reply, const forebay_node_list *list) {
  for (const forebay_node &node : std::span(list->nodes, list->count)) {
    put_each(reply, node.address, node.state, node.reason, node.size, node.in_use);
  }
}

inline void put(Reply &reply, const forebay_recovery *recovery) {
  put_each(reply, recovery->committed, recovery->rolled_back);
  for (const forebay_doubt &doubt : std::span(recovery->in_doubt, recovery->in_doubt_count)) {
    put_each(reply, doubt.pool, doubt.xid, doubt.reason);
  }
}

inline void put(Reply &reply, const forebay_result *result) {
  put_each(reply, result->more, result->affected, result->column_count, result->row_count);
  for (const forebay_column &column : std::span(result->columns, result->column_count)) {
    put(reply, column.name);
  }
  reply.insert(reply.end(), result->values,
               result->values + result->row_count * result->column_count);
}

inline void dispose(const auto & /*holds nothing*/) {}
inline void dispose(forebay_label_list *list) { forebay_label_list_free(list); }
inline void dispose(forebay_node_list *list) { forebay_node_list_free(list); }
inline void dispose(forebay_recovery *recovery) { forebay_recovery_free(recovery); }

} // namespace forebay::binding
