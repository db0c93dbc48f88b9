#include "odbc/link/sqlite/interrupter.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace forebay::odbc::sqlite {

using std::chrono::microseconds;
using std::chrono::milliseconds;

Interrupter::Interrupter(const Native &native, Duration lock_wait)
    : native_(native), lock_wait_(lock_wait) {
  constexpr int kInstructionsBetweenChecks = 1000;
  native_.api->progress_handler(
      native_.db, kInstructionsBetweenChecks,
      [](void *self) { return static_cast<Interrupter *>(self)->cancelled() ? 1 : 0; }, this);
  handle_busy();
}

void Interrupter::cancel() noexcept {
  State expected = State::running;
  state_.compare_exchange_strong(expected, State::cancelled);
}

void Interrupter::handle_busy() {
  native_.api->busy_handler(
      native_.db,
      [](void *self, int tries) {
        return static_cast<Interrupter *>(self)->wait_for_lock(tries) ? 1 : 0;
      },
      this);
}

// The pauses stay short, or newcomers would take the lock ahead of those who have waited longest.
bool Interrupter::wait_for_lock(int earlier_tries) {
  const Time now = std::chrono::steady_clock::now();
  if (earlier_tries == 0)
    waiting_since_ = now;
  if (cancelled() || now - waiting_since_ >= lock_wait_)
    return false;
  std::this_thread::sleep_for(microseconds(50) * (std::min(earlier_tries, 39) + 1));
  return true;
}

void Interrupter::lend_lock_wait() {
  native_.api->busy_timeout(
      native_.db, static_cast<int>(std::chrono::duration_cast<milliseconds>(lock_wait_).count()));
}

void Interrupter::take_back_lock_wait() {
  const auto adopt = [](void *wait, int /*count*/, char **values, char ** /*names*/) {
    *static_cast<Duration *>(wait) = milliseconds(std::strtol(values[0], nullptr, 10));
    return 0;
  };
  native_.api->exec(native_.db, "PRAGMA busy_timeout", adopt, &lock_wait_, nullptr);
  handle_busy();
}

} // namespace forebay::odbc::sqlite
