#include "entry.h"
#include "manager/registry.h"
#include "request.h"

#include <mutex>
#include <pthread.h>
#include <unordered_map>

using namespace forebay;
using namespace forebay::capi;

namespace {

struct Pending {
  pool::Pool pool;
  std::shared_ptr<pool::Wait> wait;
  std::shared_ptr<const manager::BorrowPolicy> completion;
  // Inside a transaction, it stands in for the last two.
  std::shared_ptr<std::optional<txn::Claim>> claim;

  forebay_conn finish(Duration patience) const {
    if (claim) {
      return claim->value().finish(patience);
    }
    const forebay_conn given = pool.finish_wait(*wait, patience);
    if (given != 0 && completion) {
      completion->complete(given);
    }
    return given;
  }

  void cancel() const { claim ? claim->value().cancel() : pool.cancel_wait(*wait); }
};

// The waits that have not been ended, by handle.
class Waits {
public:
  static Waits &instance() {
    static auto *const waits = new Waits;
    return *waits;
  }

  forebay_wait add(Pending pending) {
    const std::lock_guard lock(table_.mutex);
    last_handle_ += kHandleStep;
    table_.pending.emplace(last_handle_, std::move(pending));
    return last_handle_;
  }

  Pending find(forebay_wait handle) {
    const std::lock_guard lock(table_.mutex);
    const auto found = table_.pending.find(handle);
    if (found == table_.pending.end()) {
      throw Error(FOREBAY_STALE_HANDLE, "this wait has ended, or the handle is not a wait's");
    }
    return found->second;
  }

  // The caller holds a copy, so nothing is destroyed under the lock.
  void remove(forebay_wait handle) {
    const std::lock_guard lock(table_.mutex);
    table_.pending.erase(handle);
  }

private:
  // Leaves the tag of other handles zero.
  static constexpr forebay_wait kHandleStep = 1U << 24;

  Waits() {
    pthread_atfork(nullptr, nullptr, [] { new (&instance().table_) Table; });
  }

  forebay_wait last_handle_ = 0;
  struct Table {
    std::mutex mutex;
    std::unordered_map<forebay_wait, Pending> pending;
  } table_;
};

// At load, so that no fork can find it half made.
[[gnu::constructor]] void prepare_for_forks() { Waits::instance(); }

} // namespace

int32_t forebay_wait_start(forebay_pool pool, const forebay_request *request,
                           forebay_wait_callback callback, void *context,
                           forebay_destructor destructor, forebay_wait *wait,
                           forebay_error **error) {
  return guarded(error, [&] {
    std::function<void()> on_done;
    if (callback != nullptr || destructor != nullptr) {
      on_done = [callback, owned = own(context, destructor)] {
        if (callback != nullptr) {
          callback(owned.get());
        }
      };
    }
    clear_output(wait);
    const Borrowing borrowing(pool, request);
    forebay_wait &started = output(wait, "wait");
    const pool::Pool found = manager::find_pool(pool);
    if (borrowing.scoping().scope != 0) {
      const auto claim = std::make_shared<std::optional<txn::Claim>>();
      if (manager::make_claim(*claim, pool, borrowing.request(), borrowing.scoping())) {
        claim->value().start(found, borrowing.request(), std::move(on_done));
        started = Waits::instance().add({.pool = found, .claim = claim});
        return;
      }
    }
    auto queued = found.start_wait(borrowing.request(), std::move(on_done));
    started = Waits::instance().add({found, std::move(queued), borrowing.completion()});
  });
}

int32_t forebay_wait_finish(forebay_wait wait, int64_t patience_ms, forebay_conn *conn,
                            forebay_error **error) {
  return guarded(error, [&]() -> int32_t {
    forebay_conn &borrowed = output(conn, "conn");
    const Duration patience = timeout_of(patience_ms).value_or(kForever);
    const Pending pending = Waits::instance().find(wait);
    const int32_t status = guarded(error, [&] { borrowed = pending.finish(patience); });
    if (status == FOREBAY_OK && borrowed == 0) {
      return FOREBAY_WOULD_BLOCK;
    }
    Waits::instance().remove(wait);
    return status;
  });
}

int32_t forebay_wait_cancel(forebay_wait wait, forebay_error **error) {
  return guarded(error, [&] {
    const Pending pending = Waits::instance().find(wait);
    Waits::instance().remove(wait);
    pending.cancel();
  });
}
