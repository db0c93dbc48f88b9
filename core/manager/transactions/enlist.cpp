#include "manager/transactions/enlist.h"

#include "manager/registry.h"
#include "manager/transactions/setup.h"
#include "pool/keyed.h"
#include "pool/text.h"
#include "txn/scope.h"

namespace forebay::manager {
namespace {

std::string describe_pool(uint64_t handle) {
  try {
    return text("pool '{}'", find_pool(handle).name());
  } catch (const Error &) {
    return "a pool that has closed";
  }
}

std::string describe_connect(uint64_t /*key*/) { return "the database of a `connect`"; }

} // namespace

bool make_claim(std::optional<txn::Claim> &claim, uint64_t pool, const pool::Request &request,
                Scoping scoping) {
  if (scoping.scope == 0) {
    return false;
  }
  const std::shared_ptr<const BorrowPolicy> policy = policy_of(pool);
  txn::Want want{.origin = {pool, describe_pool},
                 .enlisting = policy->options->values().transactions,
                 .shareable = scoping.shareable,
                 .by_callbacks = !policy->options->is_for_odbc(),
                 .info = request.info};
  if (want.enlisting == txn::Enlisting::none) {
    return false;
  }
  if (want.enlisting == txn::Enlisting::xa) {
    want.coordinator = current_coordinator();
    want.log_deadline =
        after(txn::now(), request.timeout.value_or(policy->options->pool().timeout));
  }
  pool::spell_key(request.login, request.labels, [&](std::string_view part) { want.key += part; });
  std::function<void(uint64_t)> complete;
  if (!request.labels.empty() && policy->set_up_labels) {
    complete = [policy](uint64_t borrow) { policy->complete(borrow); };
  }
  claim.emplace(txn::transaction_of(scoping.scope), std::move(want), std::move(complete));
  return true;
}

uint64_t borrow_claimed(txn::Claim &claim, uint64_t pool, const pool::Request &request,
                        bool may_wait) {
  if (const uint64_t share = claim.share(); share != 0 || (!may_wait && claim.may_block())) {
    return share;
  }
  const bool is_plain = !request.login && request.labels.empty() && request.info == nullptr;
  uint64_t borrow = is_plain ? pool::borrow_hinted(pool, request.site) : 0;
  if (borrow == 0) {
    borrow = borrow_from(pool, request, false);
  }
  if (borrow != 0 || !may_wait) {
    return borrow != 0 ? claim.enlist(borrow) : 0;
  }
  claim.start(find_pool(pool), request, nullptr);
  return claim.finish(kForever);
}

uint64_t enlist_connected(uint64_t borrow, Scoping scoping) {
  std::shared_ptr<txn::Transaction> transaction;
  try {
    transaction = txn::transaction_of(scoping.scope);
  } catch (const std::exception &) {
    txn::release(borrow);
    throw;
  }
  return transaction->enlist({.origin = {pool::slot_of(borrow).pool_key, describe_connect},
                              .shareable = scoping.shareable},
                             borrow);
}

} // namespace forebay::manager
