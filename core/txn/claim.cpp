#include "txn/claim.h"

#include "pool/share.h"

namespace forebay::txn {

Claim::~Claim() {
  if (in_line_) {
    transaction_->forget_wait(want_);
  }
}

uint64_t Claim::enlist(uint64_t borrow) {
  if (complete_) {
    complete_(borrow);
  }
  return transaction_->enlist(want_, borrow);
}

bool Claim::may_block() const {
  return complete_ || want_.by_callbacks ||
         (want_.coordinator != nullptr && !want_.coordinator->log().is_open());
}

void Claim::start(const pool::Pool &pool, const pool::Request &request,
                  std::function<void()> on_done) {
  if (const uint64_t held = share(); held != 0) {
    pool::end_share(held);
    if (on_done) {
      on_done();
    }
    return;
  }
  in_line_ = {pool, pool.start_wait(request, std::move(on_done))};
  transaction_->note_wait(want_, pool, in_line_->wait);
}

uint64_t Claim::finish(Duration patience) {
  if (!in_line_) {
    return share();
  }
  uint64_t borrow = 0;
  try {
    borrow = in_line_->pool.finish_wait(*in_line_->wait, patience);
  } catch (const Error &) {
    if (const uint64_t held = cancelled_ ? 0 : share(); held != 0) {
      return held;
    }
    throw;
  }
  return borrow != 0 ? enlist(borrow) : 0;
}

void Claim::cancel() {
  cancelled_ = true;
  if (in_line_) {
    in_line_->pool.cancel_wait(*in_line_->wait);
  }
}

} // namespace forebay::txn
