#include "txn/transaction.h"

#include "pool/share.h"
#include "pool/text.h"
#include "txn/commit.h"

namespace forebay::txn {
namespace {

Error refusal(std::string message) { return {FOREBAY_NOT_SUPPORTED, std::move(message), "0A000"}; }

void begin_branch(const Branch &branch) {
  try {
    pool::Call call(branch.borrow);
    participant_of(call).begin(call, branch.xid);
  } catch (Error &error) {
    error.message =
        text("{} cannot join the transaction: {}", branch.origin.describe(), error.message);
    throw;
  }
}

} // namespace

void Transaction::require_active() const {
  if (phase_ == Phase::ended) {
    throw Error(FOREBAY_STALE_HANDLE, "the transaction has ended", "25000");
  }
  if (phase_ == Phase::expired || (deadline_ != kNever && now() >= deadline_)) {
    throw pool::out_of_time();
  }
}

uint64_t Transaction::share_if_held(const Want &want) {
  require_active();
  for (size_t index = 0; index < wants_.size(); ++index) {
    if (wants_[index].shares_with(want)) {
      return new_share(branches_[index].borrow);
    }
  }
  return 0;
}

uint64_t Transaction::new_share(uint64_t borrow) {
  if (shares_.size() == shares_.capacity()) {
    std::erase_if(shares_, [](uint64_t share) { return !pool::share_lasts(share); });
    shares_.reserve(2 * shares_.size() + 1);
  }
  return shares_.emplace_back(pool::open_share({borrow, scope_, deadline_}));
}

void Transaction::require_room(const Want &want) const {
  const bool is_xa = want.enlisting == Enlisting::xa;
  if (!want.shareable && !is_xa) {
    throw refusal(text("a connection that is not shareable commits apart from the others, so {} "
                       "needs `transactions` set to xa",
                       want.origin.describe()));
  }
  if (wants_.empty()) {
    return;
  }
  const Want &first = wants_.front();
  if (!is_xa || first.enlisting != Enlisting::xa) {
    throw refusal(text(
        "the transaction already uses {}{}, and a second connection, of {}, could not commit as "
        "one with it; set `transactions` to xa on {}, or borrow outside the transaction",
        first.origin.describe(),
        first.origin.key == want.origin.key ? " with another login, labels or `info`" : "",
        want.origin.describe(), first.origin.key == want.origin.key ? "it" : "both"));
  }
  if (without_log_) {
    throw Error(*without_log_);
  }
}

uint64_t Transaction::share(const Want &want) {
  const std::lock_guard lock(mutex_);
  const uint64_t share = share_if_held(want);
  if (share == 0) {
    require_room(want);
  }
  return share;
}

// MariaDB wants the name before any work, when it is not known whether a log will be needed.
std::string Transaction::name_branch(const Want &want) {
  LogName log;
  std::optional<Error> without_log;
  if (want.coordinator == nullptr) {
    without_log = refusal("a transaction with a second connection needs a decision log; name one "
                          "with `log`, under [transactions] or in configure_transactions");
  } else {
    try {
      log = want.coordinator->log_name(std::min(want.log_deadline, deadline_));
    } catch (const Error &error) {
      log = {}; // GCC 12 drops the earlier value of an aggregate whose assignment throws
      without_log = error;
    }
  }
  const std::lock_guard lock(mutex_);
  require_active();
  if (named_ == kMostBranches) {
    throw Error(FOREBAY_LIMIT_EXCEEDED,
                text("a transaction can have {} connections", kMostBranches));
  }
  if (named_ == 0) {
    xid_ = {log, draw_transaction_id()};
    coordinator_ = want.coordinator;
    without_log_ = std::move(without_log);
  }
  return spell_xid(xid_, named_++);
}

uint64_t Transaction::enlist(const Want &want, uint64_t borrow) {
  uint64_t share = 0;
  std::vector<Queued> served;
  try {
    Branch branch{borrow, want.origin, want.enlisting == Enlisting::xa ? name_branch(want) : ""};
    begin_branch(branch);
    const std::lock_guard lock(mutex_);
    share = share_if_held(want);
    if (share == 0) {
      require_room(want);
      share = new_share(borrow);
      wants_.push_back(want);
      branches_.push_back(std::move(branch));
      borrow = 0;
      std::ranges::copy_if(waits_, std::back_inserter(served),
                           [&](const Queued &queued) { return queued.want->shares_with(want); });
    }
  } catch (const std::exception &) {
    release(borrow);
    throw;
  }
  if (borrow != 0) {
    release(borrow);
  }
  cancel(served);
  return share;
}

void Transaction::note_wait(const Want &want, const pool::Pool &pool,
                            std::shared_ptr<pool::Wait> wait) {
  const Queued queued{&want, pool, std::move(wait)};
  {
    const std::lock_guard lock(mutex_);
    const auto serves = [&](const Want &held) { return held.shares_with(want); };
    if (phase_ == Phase::active && std::ranges::none_of(wants_, serves)) {
      waits_.push_back(queued);
      return;
    }
  }
  cancel({queued});
}

void Transaction::forget_wait(const Want &want) {
  const std::lock_guard lock(mutex_);
  std::erase_if(waits_, [&](const Queued &queued) { return queued.want == &want; });
}

void Transaction::cancel(const std::vector<Queued> &waits) {
  for (const Queued &queued : waits) {
    queued.pool.cancel_wait(*queued.wait);
  }
}

void Transaction::join() {
  const std::lock_guard lock(mutex_);
  require_active();
  ++joined_;
}

void Transaction::leave(bool failed) {
  const std::lock_guard lock(mutex_);
  --joined_;
  if (!failed) {
    require_active();
  } else if (doomed_ == nullptr) {
    doomed_ = "a scope or block inside it failed";
  }
}

void Transaction::doom(const char *reason) {
  const std::lock_guard lock(mutex_);
  doomed_ = doomed_ != nullptr ? doomed_ : reason;
}

bool Transaction::is_doomed() {
  const std::lock_guard lock(mutex_);
  return doomed_ != nullptr || phase_ == Phase::expired || now() >= deadline_;
}

bool Transaction::is_used_unseen(size_t branch) const {
  return wants_[branch].by_callbacks ||
         (pool::slot_of(branches_[branch].borrow).word & pool::word::kExposed) != 0;
}

// No call starts on a borrow once its shares have ended.
Transaction::Remains Transaction::close() {
  phase_ = Phase::ended;
  for (const uint64_t handle : shares_) {
    const std::optional<pool::Share> open = pool::end_share(handle);
    for (size_t index = 0; open && index < branches_.size(); ++index) {
      if (branches_[index].borrow == open->borrow && is_used_unseen(index)) {
        branches_[index].discard = true;
      }
    }
  }
  return {std::move(branches_), std::move(wants_), std::move(waits_)};
}

// The shares stay, to say what has happened. So does a branch that may be in use at this moment.
void Transaction::expire() {
  Remains remains;
  {
    const std::lock_guard lock(mutex_);
    if (phase_ != Phase::active) {
      return;
    }
    phase_ = Phase::expired;
    remains.waits.swap(waits_);
    for (size_t index = 0; index < branches_.size(); ++index) {
      if (!is_used_unseen(index)) {
        remains.branches.push_back(branches_[index]); // a second release does nothing
      }
    }
  }
  cancel(remains.waits);
  release_all(remains.branches);
}

void Transaction::roll_back() {
  std::unique_lock lock(mutex_);
  const Remains remains = close();
  lock.unlock();
  cancel(remains.waits);
  release_all(remains.branches, deadline_);
}

void Transaction::commit() {
  std::unique_lock lock(mutex_);
  const bool expired = phase_ == Phase::expired || (deadline_ != kNever && now() >= deadline_);
  const char *reason = doomed_ != nullptr || joined_ == 0
                           ? doomed_
                           : "a scope or block inside it was still open; wait for the tasks and "
                             "threads that it started";
  Remains remains = close();
  lock.unlock();
  cancel(remains.waits);
  if (expired || reason != nullptr) {
    release_all(remains.branches, deadline_);
    throw expired
        ? pool::out_of_time()
        : Error(FOREBAY_ROLLED_BACK, text("the transaction was rolled back, because {}", reason));
  }
  commit_branches(std::move(remains.branches), coordinator_, xid_.transaction, deadline_);
}

} // namespace forebay::txn
