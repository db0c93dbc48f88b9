#pragma once

#include "manager/transactions/enlist.h"
#include "pool/pool.h"

#include <forebay.h>

#include <array>

namespace forebay::capi {

// All of its fields, whichever header the caller had. `request` may be NULL.
forebay_request read_request(const forebay_request *request);

// The pool's `timeout` for FOREBAY_POOL_DEFAULT.
Duration timeout_or_pools(forebay_pool pool, int64_t milliseconds);

// A caller's request, checked, with its principal mapped. `request` may be NULL. Make it first,
// since it takes charge of the request's `info`.
class Borrowing {
public:
  Borrowing(forebay_pool pool, const forebay_request *request);
  Borrowing(const Borrowing &) = delete;
  Borrowing &operator=(const Borrowing &) = delete;
  ~Borrowing() = default;

  const pool::Request &request() const { return request_; }
  manager::Scoping scoping() const { return scoping_; }
  // Null unless the borrow must go through its `complete`.
  std::shared_ptr<const manager::BorrowPolicy> completion() const;

private:
  void read_login(const forebay_request &given);
  void read_labels(const forebay_request &given);

  pool::Request request_;
  manager::Scoping scoping_;
  std::shared_ptr<const manager::BorrowPolicy> policy_;
  pool::Login mapped_;
  std::array<pool::LabelView, 4> few_labels_;
  std::vector<pool::LabelView> many_labels_;
};

} // namespace forebay::capi
