#include "txn/scope.h"

#include "pool/share.h"
#include "pool/table.h"
#include "pool/text.h"

#include <pthread.h>

namespace forebay::txn {
namespace {

struct Scope {
  std::shared_ptr<Transaction> transaction;
  bool began_it = false;
  Alarm alarm{kNever, 0}; // for its timeout
};

struct GuardedScope {
  std::mutex mutex; // for reading and ending it; until it is published, it is its maker's alone
  Scope scope;
};

constexpr uint64_t kScopeTag = 0x35U << 18;
using Scopes = pool::Table<GuardedScope, kScopeTag>;
constinit Scopes scopes;

[[gnu::constructor]] void prepare_scopes_for_forks() {
  pthread_atfork(nullptr, nullptr, [] { scopes.restart_in_child(); });
}

template <typename Use> auto with_scope(uint64_t handle, Use use) {
  if (Scopes::Entry *entry = scopes.find(handle)) {
    const std::lock_guard lock(entry->mutex);
    if (entry->handle.load(std::memory_order_relaxed) == handle) {
      return use(*entry);
    }
  }
  throw Error(FOREBAY_STALE_HANDLE,
              Scopes::has_tag(handle)
                  ? "the transaction has ended, or began before a fork; work that outlasts it "
                    "needs a scope of its own, with requires_new or not_supported"
                  : "not a transaction's handle",
              "25000");
}

// With no `joined`, it begins a transaction.
uint64_t open_scope(const std::shared_ptr<Transaction> &joined, Duration timeout) {
  Scopes::Entry *entry = scopes.take();
  if (entry == nullptr) {
    throw Error(FOREBAY_LIMIT_EXCEEDED,
                text("a process can have {} transaction scopes open", pool::kSlotCount - 1));
  }
  try {
    const Time deadline = timeout == kForever ? kNever : after(now(), timeout);
    Scope scope{joined, joined == nullptr};
    if (joined != nullptr) {
      joined->join();
    } else {
      scope.transaction = std::make_shared<Transaction>(Scopes::next_handle(*entry), deadline);
    }
    if (deadline != kNever) {
      scope.alarm =
          set_alarm(deadline, [transaction = scope.transaction] { transaction->expire(); });
    }
    entry->scope = std::move(scope);
  } catch (const std::exception &) {
    scopes.put_back(*entry);
    throw;
  }
  return Scopes::publish(*entry);
}

} // namespace

uint64_t begin_scope(uint64_t outer, int32_t propagation, Duration timeout) {
  switch (propagation) {
  case FOREBAY_TXN_REQUIRED:
    return open_scope(outer != 0 ? transaction_of(outer) : nullptr, timeout);
  case FOREBAY_TXN_REQUIRES_NEW:
    return open_scope(nullptr, timeout);
  case FOREBAY_TXN_SUPPORTS:
    return outer != 0 ? open_scope(transaction_of(outer), timeout) : 0;
  case FOREBAY_TXN_NOT_SUPPORTED:
    return 0;
  case FOREBAY_TXN_MANDATORY:
    if (outer == 0) {
      throw Error(FOREBAY_INVALID_ARGUMENT,
                  "this scope is `mandatory`, and there is no transaction to join", "25000");
    }
    return open_scope(transaction_of(outer), timeout);
  case FOREBAY_TXN_NEVER:
    if (scopes.find(outer) != nullptr) {
      throw Error(FOREBAY_TRANSACTION_OPEN, "this scope is `never`, and a transaction is open",
                  "25000");
    }
    return 0;
  default:
    throw Error(FOREBAY_INVALID_ARGUMENT, text("{} is no propagation", propagation));
  }
}

void end_scope(uint64_t handle, bool commit) {
  if (handle == 0) {
    return;
  }
  const Scope scope = with_scope(handle, [](Scopes::Entry &entry) {
    entry.handle.store(0, std::memory_order_relaxed);
    Scope ended = std::move(entry.scope);
    scopes.put_back(entry);
    return ended;
  });
  Transaction &transaction = *scope.transaction;
  if (scope.alarm.first != kNever) {
    clear_alarm(scope.alarm);
    if (now() >= scope.alarm.first) {
      transaction.expire();
    }
  }
  if (!scope.began_it) {
    transaction.leave(!commit);
  } else if (commit) {
    transaction.commit();
  } else {
    transaction.roll_back();
  }
}

std::shared_ptr<Transaction> transaction_of(uint64_t scope) {
  return with_scope(scope, [](const Scopes::Entry &entry) { return entry.scope.transaction; });
}

void give_back_share(uint64_t handle, bool discard) {
  if (discard) {
    const pool::Share share = pool::find_share(handle);
    transaction_of(share.scope)->doom("one of its connections was discarded");
    pool::condemn(share.borrow);
  }
  const std::optional<pool::Share> share = pool::end_share(handle);
  if (!share) {
    throw pool::share_ended();
  }
  if (pool::calling_share(pool::slot_of(share->borrow)) == handle) {
    transaction_of(share->scope)->doom("a connection was returned while its statement was running");
    pool::cancel_call_of(share->borrow, handle);
  }
}

} // namespace forebay::txn
