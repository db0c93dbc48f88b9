#include "entry.h"
#include "pool/call.h"
#include "pool/share.h"
#include "request.h"
#include "txn/scope.h"

using namespace forebay;
using namespace forebay::capi;

namespace {

// Whatever is unusual about the arguments is left to the slow path, which can report it.
[[gnu::always_inline]] inline bool borrow_fast(forebay_pool pool, const forebay_request *request,
                                               forebay_conn *conn) {
  uint32_t site = 0;
  if (request != nullptr) {
    const bool is_unscoped = request->struct_size == sizeof *request
                                 ? request->transaction == 0
                                 : request->struct_size == offsetof(forebay_request, node);
    if (!is_unscoped || request->timeout_ms < FOREBAY_POOL_DEFAULT || request->user != nullptr ||
        request->password != nullptr || request->principal != nullptr ||
        request->label_count != 0 || request->info_destructor != nullptr) {
      return false;
    }
    site = static_cast<uint32_t>(request->site);
  }
  return conn != nullptr && (*conn = pool::borrow_hinted(pool, site)) != 0;
}

// The last is at once too, with the first look at any labels.
enum class Way : uint8_t { wait, at_once, look };

// The slow paths stay out of line, so that the fast ones need no stack frame.
[[gnu::noinline]] int32_t borrow_slow(forebay_pool pool, const forebay_request *request,
                                      forebay_conn *conn, forebay_error **error, Way way) {
  return guarded(error, [&]() -> int32_t {
    clear_output(conn);
    const Borrowing borrowing(pool, request);
    required(conn, "conn");
    if (way == Way::look && !borrowing.request().labels.empty()) {
      // In a scope, the look would wait behind the other borrowers of the connection.
      if (borrowing.scoping().scope == 0) {
        *conn =
            manager::borrow_and_look(pool, borrowing.request(), borrowing.completion() != nullptr);
      }
      return *conn != 0 ? FOREBAY_OK : FOREBAY_WOULD_BLOCK;
    }
    const bool may_wait = way == Way::wait;
    if (std::optional<txn::Claim> claim;
        manager::make_claim(claim, pool, borrowing.request(), borrowing.scoping())) {
      *conn = manager::borrow_claimed(*claim, pool, borrowing.request(), may_wait);
      return *conn != 0 ? FOREBAY_OK : FOREBAY_WOULD_BLOCK;
    }
    const auto completion = borrowing.completion();
    const forebay_conn borrowed =
        completion && !may_wait ? 0 : manager::borrow_from(pool, borrowing.request(), may_wait);
    if (borrowed == 0) {
      return FOREBAY_WOULD_BLOCK;
    }
    if (completion) {
      completion->complete(borrowed);
    }
    *conn = borrowed;
    return FOREBAY_OK;
  });
}

[[gnu::noinline]] int32_t return_slow(forebay_conn conn, forebay_error **error, bool discard) {
  return guarded(error, [&] {
    pool::is_share(conn) ? txn::give_back_share(conn, discard) : pool::give_back(conn, discard);
  });
}

[[gnu::noinline]] int32_t try_return_slow(forebay_conn conn, forebay_error **error) {
  return guarded(error, [&]() -> int32_t {
    if (!pool::is_share(conn)) {
      return pool::give_back_at_once(conn) ? FOREBAY_OK : FOREBAY_WOULD_BLOCK;
    }
    pool::check_borrow(conn); // its scope may have lost the work
    txn::give_back_share(conn, false);
    return FOREBAY_OK;
  });
}

} // namespace

int32_t forebay_acquire(forebay_pool pool, const forebay_request *request, forebay_conn *conn,
                        forebay_error **error) {
  return borrow_fast(pool, request, conn) ? FOREBAY_OK
                                          : borrow_slow(pool, request, conn, error, Way::wait);
}

int32_t forebay_try_acquire(forebay_pool pool, const forebay_request *request, forebay_conn *conn,
                            forebay_error **error) {
  return borrow_fast(pool, request, conn) ? FOREBAY_OK
                                          : borrow_slow(pool, request, conn, error, Way::at_once);
}

int32_t forebay_try_acquire_labelled(forebay_pool pool, const forebay_request *request,
                                     forebay_conn *conn, forebay_error **error) {
  return borrow_fast(pool, request, conn) ? FOREBAY_OK
                                          : borrow_slow(pool, request, conn, error, Way::look);
}

int32_t forebay_release(forebay_conn conn, forebay_error **error) {
  return pool::return_untouched(conn) ? FOREBAY_OK : return_slow(conn, error, false);
}

int32_t forebay_try_release(forebay_conn conn, forebay_error **error) {
  return pool::return_untouched(conn) ? FOREBAY_OK : try_return_slow(conn, error);
}

int32_t forebay_discard(forebay_conn conn, forebay_error **error) {
  return return_slow(conn, error, true);
}

int32_t forebay_conn_check(forebay_conn conn, forebay_error **error) {
  return guarded(error, [&] { pool::check_borrow(conn); });
}

int32_t forebay_conn_id(forebay_conn conn, uint64_t *id, int32_t *is_new, forebay_error **error) {
  clear_output(id);
  clear_output(is_new);
  return guarded(error, [&] {
    const pool::Physical physical = pool::physical_of(conn);
    set_output(id, physical.id);
    set_output(is_new, physical.is_new ? 1 : 0);
  });
}

int32_t forebay_conn_cancel(forebay_conn conn, forebay_error **error) {
  return guarded(error, [&] { pool::cancel_call(conn); });
}
