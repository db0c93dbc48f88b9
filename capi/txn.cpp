#include "entry.h"
#include "manager/file/load.h"
#include "manager/transactions/setup.h"
#include "option.h"
#include "pool/share.h"
#include "txn/scope.h"

using namespace forebay;
using namespace forebay::capi;

namespace {

struct RecoveryForC : forebay_recovery {
  explicit RecoveryForC(txn::Recovered given) : forebay_recovery{}, owned(std::move(given)) {
    for (const txn::Doubt &doubt : owned.in_doubt) {
      views.push_back({doubt.pool.c_str(), doubt.xid.c_str(), doubt.reason.c_str()});
    }
    static_cast<forebay_recovery &>(*this) = {sizeof(forebay_recovery), owned.committed,
                                              owned.rolled_back, views.size(), views.data()};
  }

  txn::Recovered owned;
  std::vector<forebay_doubt> views;
};

} // namespace

int32_t forebay_txn_begin(forebay_txn outer, int32_t propagation, int64_t timeout_ms,
                          forebay_txn *txn, forebay_error **error) {
  return guarded(error, [&] {
    forebay_txn &begun = output(txn, "txn");
    const Duration timeout = timeout_ms == 0 ? kForever : timeout_of(timeout_ms).value_or(kForever);
    begun = txn::begin_scope(outer, propagation, timeout);
  });
}

int32_t forebay_txn_commit(forebay_txn txn, forebay_error **error) {
  return guarded(error, [&] { txn::end_scope(txn, true); });
}

int32_t forebay_txn_rollback(forebay_txn txn, forebay_error **error) {
  return guarded(error, [&] { txn::end_scope(txn, false); });
}

int32_t forebay_txn_set_rollback_only(forebay_txn txn, forebay_error **error) {
  return guarded(error, [&] { txn::transaction_of(txn)->doom("it was marked rollback-only"); });
}

int32_t forebay_txn_rollback_only(forebay_txn txn, int32_t *on, forebay_error **error) {
  return guarded(error, [&] {
    int32_t &answer = output(on, "on");
    answer = txn::transaction_of(txn)->is_doomed() ? 1 : 0;
  });
}

int32_t forebay_conn_txn(forebay_conn conn, forebay_txn *txn, forebay_error **error) {
  return guarded(error, [&] {
    forebay_txn &scope = output(txn, "txn");
    if (pool::is_share(conn)) {
      scope = pool::find_share(conn).scope;
    } else {
      pool::check_borrow(conn);
    }
  });
}

int32_t forebay_configure_transactions(const forebay_option *options, size_t option_count,
                                       forebay_error **error) {
  return guarded(error,
                 [&] { manager::configure_transactions(assignments_of(options, option_count)); });
}

int32_t forebay_recover(forebay_recovery **recovery, forebay_error **error) {
  return guarded(error, [&] {
    clear_output(recovery);
    manager::load_default_file();
    const auto coordinator = manager::current_coordinator();
    if (coordinator == nullptr) {
      throw Error(FOREBAY_LOG_UNUSABLE, "recovery needs the decision log; name it with `log`, "
                                        "under [transactions] or in configure_transactions");
    }
    txn::Recovered outcome = coordinator->recover_now();
    if (outcome.failure) {
      throw Error(*outcome.failure);
    }
    if (recovery != nullptr) {
      *recovery = new RecoveryForC(std::move(outcome));
    }
  });
}

int32_t forebay_last_recovery(forebay_recovery **recovery, forebay_error **error) {
  return guarded(error, [&] {
    forebay_recovery *&last = output(recovery, "recovery");
    const auto coordinator = manager::current_coordinator();
    last = new RecoveryForC(coordinator ? coordinator->last_recovery() : txn::Recovered{});
  });
}

void forebay_recovery_free(forebay_recovery *recovery) {
  delete static_cast<RecoveryForC *>(recovery);
}
