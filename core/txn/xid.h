#pragma once

// A branch's name, as servers list it: forebay-PLACE-LOG-TRANSACTION-NUMBER. It has at most 64
// characters, which are lower-case letters, digits and hyphens, so it is safe between quotes.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace forebay::txn {

inline constexpr size_t kMostBranches = 256;

// Which log decides a branch.
struct LogName {
  uint32_t place = 0; // where the log is kept, which tells a lost log from another program's
  uint64_t id = 0;    // drawn when the log was created; 0 is no log
};

struct Xid {
  LogName log;
  std::string transaction;
};

// For a log, or a transaction. No two are alike, whichever process draws them.
uint64_t draw_log_id();
std::string draw_transaction_id();

std::string spell_xid(const Xid &xid, size_t branch);
// Empty for a name that Forebay did not make.
std::optional<Xid> parse_xid(std::string_view name);

} // namespace forebay::txn
