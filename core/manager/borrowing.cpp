#include "manager/borrowing.h"

#include "manager/registry.h"
#include "odbc/session/calls.h"
#include "pool/keyed.h"
#include "pool/labelling.h"
#include "pool/slot.h"

namespace forebay::manager {
namespace {

void commit_labels(uint64_t conn, const pool::Labels &labels, bool is_odbc) {
  std::vector<pool::LabelChange> changes;
  for (const auto &[name, value] : labels) {
    changes.push_back({name, value});
  }
  pool::Call call(conn, std::nullopt);
  // Committed now, or the borrower's first rollback would undo the state.
  if (is_odbc) {
    odbc::commit(call);
  }
  call.resource().relabel(call, changes);
}

} // namespace

uint64_t borrow_from(uint64_t pool, const pool::Request &request, bool may_wait) {
  const pool::KeyedHint hint(pool, request);
  uint64_t borrowed = hint.borrow(request.site);
  if (borrowed == 0) {
    const pool::Pool found = find_pool(pool);
    borrowed = may_wait ? found.acquire(request) : found.try_acquire(request);
    if (borrowed != 0) {
      hint.remember(borrowed);
    }
  }
  return borrowed;
}

uint64_t borrow_and_look(uint64_t pool, pool::Request request, bool needs_every_label) {
  request.needs_every_label = needs_every_label;
  const uint64_t borrowed = borrow_from(pool, request, false);
  if (borrowed != 0 && !pool::look_at_once(borrowed)) {
    pool::give_back(borrowed, false);
    return 0;
  }
  return borrowed;
}

pool::Login BorrowPolicy::login_of(const char *principal) const {
  if (map_principal) {
    if (auto login = map_principal(principal)) {
      return std::move(*login);
    }
  }
  for (const char *name : {principal, "*"}) {
    if (const auto found = options->principals().find(name); found != options->principals().end()) {
      return found->second;
    }
  }
  throw Error(FOREBAY_LOGIN_REFUSED,
              "this principal has no login; add it, or `*` for any, to the pool's `principals`");
}

void BorrowPolicy::complete(uint64_t conn) const {
  if (!set_up_labels) {
    return;
  }
  try {
    const pool::Labels unmatched = [&] {
      pool::Call call(conn);
      return pool::unmatched_labels_of(call);
    }();
    if (!unmatched.empty()) {
      set_up_labels(conn, unmatched);
      commit_labels(conn, unmatched, options->is_for_odbc());
    }
  } catch (const std::exception &) {
    // Its state may be half set up, under labels that no longer describe it.
    if (pool::is_borrow(pool::slot_of(conn).word, conn)) {
      pool::give_back(conn, true);
    }
    throw;
  }
}

} // namespace forebay::manager
