#pragma once

#include <atomic>

namespace forebay::odbc {

// What one attempt of a `Run` did to its connection. It outlasts the borrow, and a call that was
// given up may still write to it.
struct Journal {
  enum class Setback { none, lost, conflict };

  // Something may have been committed, or written where no rollback reaches.
  std::atomic<bool> has_lasting_work{false};
  // Since the last statement that succeeded.
  std::atomic<Setback> setback{Setback::none};
};

} // namespace forebay::odbc
