#pragma once

#include "odbc/retry/journal.h"
#include "pool/error.h"
#include "pool/host.h"

#include <memory>
#include <optional>

namespace forebay::odbc {

class Vendor;

// The attempts at one transaction: which failures earn another, and after how long.
class Run {
public:
  Run(pool::Host &host, Duration timeout) : host_(host), deadline_(after(host.now(), timeout)) {}

  // The timeout for the next borrow.
  Duration time_left() const;

  // Starts an attempt on a new borrow: switches autocommit off, and keeps a journal of it.
  void attach(uint64_t conn);

  // Ends the attempt. Gives the pause before the next, or nothing if `failure` stands. `conn` is
  // the borrow if the failure is the caller's function's, and so may be about anything; it is 0 for
  // a failure of the borrow itself or of its commit.
  std::optional<Duration> pause_after(const Error &failure, uint64_t conn);

private:
  bool may_repeat(const Error &failure, uint64_t conn) const;

  pool::Host &host_;
  Time deadline_;
  Duration longest_pause_{};
  std::shared_ptr<Journal> journal_;
  const Vendor *vendor_ = nullptr;
};

} // namespace forebay::odbc
