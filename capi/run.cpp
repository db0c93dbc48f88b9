#include "odbc/retry/run.h"

#include "entry.h"
#include "manager/registry.h"
#include "pool/runtime.h"
#include "request.h"

#include <thread>

using namespace forebay;
using namespace forebay::capi;

struct forebay_run {
  odbc::Run attempts;
};

namespace {

forebay_run run_on(forebay_pool pool, int64_t timeout_ms) {
  if (!manager::policy_of(pool)->options->is_for_odbc()) {
    throw Error(FOREBAY_NOT_SUPPORTED, "only a pool of ODBC connections can run a transaction");
  }
  return {{pool::Runtime::instance(), timeout_or_pools(pool, timeout_ms)}};
}

int64_t whole_milliseconds(Duration span) {
  return span == kForever ? int64_t{FOREBAY_FOREVER}
                          : std::chrono::ceil<std::chrono::milliseconds>(span).count();
}

// Gives the pause before the next attempt, or nothing once the work is committed.
std::optional<Duration> attempt_once(forebay_run &run, forebay_pool pool, forebay_request request,
                                     forebay_run_callback callback, void *context) {
  forebay_conn conn = 0;
  const std::unique_ptr<forebay_conn, void (*)(const forebay_conn *)> returner(
      &conn, [](const forebay_conn *borrowed) { forebay_release(*borrowed, nullptr); });
  forebay_conn in_callback = 0;
  try {
    request.timeout_ms = forebay_run_time_left(&run);
    call_back("the borrow",
              [&](forebay_error **error) { return forebay_acquire(pool, &request, &conn, error); });
    run.attempts.attach(conn);
    in_callback = conn;
    call_back("the callback",
              [&](forebay_error **error) { return callback(context, conn, error); });
    in_callback = 0;
    call_back("the commit", [&](forebay_error **error) {
      return forebay_commit(conn, FOREBAY_POOL_DEFAULT, error);
    });
    return std::nullopt;
  } catch (const Error &failure) {
    const auto pause = run.attempts.pause_after(failure, in_callback);
    if (!pause) {
      throw;
    }
    return pause;
  }
}

} // namespace

int32_t forebay_pool_run(forebay_pool pool, const forebay_request *request,
                         forebay_run_callback callback, void *context, forebay_error **error) {
  return guarded(error, [&] {
    forebay_request each = read_request(request);
    const auto info = own(std::exchange(each.info, {}), std::exchange(each.info_destructor, {}));
    required(callback, "callback");
    forebay_run run = run_on(pool, each.timeout_ms);
    while (const auto pause = attempt_once(run, pool, each, callback, context)) {
      std::this_thread::sleep_for(*pause);
    }
  });
}

int32_t forebay_run_start(forebay_pool pool, int64_t timeout_ms, forebay_run **run,
                          forebay_error **error) {
  return guarded(error, [&] {
    forebay_run *&started = output(run, "run");
    started = new forebay_run(run_on(pool, timeout_ms));
  });
}

int64_t forebay_run_time_left(const forebay_run *run) {
  return run == nullptr ? 0 : whole_milliseconds(run->attempts.time_left());
}

int32_t forebay_run_attach(forebay_run *run, forebay_conn conn, forebay_error **error) {
  return guarded(error, [&] { required(run, "run").attempts.attach(conn); });
}

int64_t forebay_run_retry(forebay_run *run, forebay_conn conn, int32_t status, const char *sqlstate,
                          int32_t native) {
  int64_t pause_ms = -1;
  guarded(nullptr, [&] {
    const Error failure(status, "", sqlstate != nullptr ? sqlstate : "", native);
    if (const auto pause = required(run, "run").attempts.pause_after(failure, conn)) {
      pause_ms = whole_milliseconds(*pause);
    }
  });
  return pause_ms;
}

void forebay_run_free(forebay_run *run) { delete run; }
