#pragma once

#include "txn/transaction.h"

namespace forebay::txn {

// One borrow inside a transaction, from the request to its share.
class Claim {
public:
  // `complete` may be empty. It readies a new borrow before that joins, and has ended it if it
  // throws.
  Claim(std::shared_ptr<Transaction> transaction, Want want, std::function<void(uint64_t)> complete)
      : transaction_(std::move(transaction)), want_(std::move(want)),
        complete_(std::move(complete)) {}
  Claim(const Claim &) = delete;
  Claim &operator=(const Claim &) = delete;
  ~Claim();

  // As Transaction's.
  uint64_t share() { return transaction_->share(want_); }
  uint64_t enlist(uint64_t borrow);
  // True if `enlist` may wait for the log, or for a callback.
  bool may_block() const;

  // As a pool's wait.
  void start(const pool::Pool &pool, const pool::Request &request, std::function<void()> on_done);
  uint64_t finish(Duration patience);
  void cancel();

private:
  struct InLine {
    pool::Pool pool;
    std::shared_ptr<pool::Wait> wait;
  };

  std::shared_ptr<Transaction> transaction_;
  Want want_;
  std::function<void(uint64_t)> complete_;
  std::optional<InLine> in_line_; // empty if the transaction had the connection at the start
  std::atomic<bool> cancelled_{false};
};

} // namespace forebay::txn
