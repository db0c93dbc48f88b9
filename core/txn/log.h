#pragma once

#include "txn/xid.h"

#include <span>
#include <vector>

namespace forebay::txn {

struct Decision {
  std::string transaction;
  bool commit = false;
  std::vector<std::string> stores; // of a commit's branches
};

// Where decisions are kept. Several threads call it at once, and each call is bounded in time. Each
// throws FOREBAY_LOG_UNUSABLE if the log is lost, of a newer format, or not the one that it was.
class Log {
public:
  Log() = default;
  Log(const Log &) = delete;
  Log &operator=(const Log &) = delete;
  virtual ~Log() = default;

  // Opens the log the first time, and creates it if there is none.
  virtual LogName name() = 0;
  // True if `name` will not wait.
  virtual bool is_open() const = 0;

  // Stores all durably, or none. False: one of the transactions has a decision already. Any failure
  // but FOREBAY_COMMIT_UNKNOWN means that none is stored, now or later.
  virtual bool insert(std::span<const Decision> decisions) = 0;
  // True for commit, and empty if there is no decision.
  virtual std::optional<bool> outcome(const std::string &transaction) = 0;
  virtual std::vector<Decision> commits() = 0;
  // Never removes an abort, which must stop a coordinator however long that has been paused.
  virtual void remove_commits(std::span<const std::string> transactions) = 0;
};

// The most that one `insert` is given.
inline constexpr size_t kMostInOneWrite = 32;

} // namespace forebay::txn
