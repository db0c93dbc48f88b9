#pragma once

#include "timed_loop.h"

#include <array>

namespace bench {

// What a transfer runs on PostgreSQL, and then on MariaDB.
inline constexpr std::array<std::string_view, 2> kTransferSql{
    "update accounts set balance = balance - 1 where id = ?",
    "update accounts set balance = balance + 1 where id = ?"};

// Counts from 0, over all threads.
inline int64_t next_transfer() {
  static std::atomic<int64_t> count = 0;
  return count++;
}

} // namespace bench
