#pragma once

#include "odbc/link/sqlite/capture.h"
#include "pool/time.h"

#include <atomic>

namespace forebay::odbc::sqlite {

// Ends a connection's running call on request, and waits for locks on its behalf. It does without
// sqlite3_interrupt, which ends no lock wait, and can linger to hit a later statement.
class Interrupter {
public:
  Interrupter(const Native &native, Duration lock_wait);
  Interrupter(const Interrupter &) = delete;
  Interrupter &operator=(const Interrupter &) = delete;

  // A call that can be cancelled.
  class Running {
  public:
    explicit Running(Interrupter &owner) : owner_(owner) { owner_.set(State::running); }
    Running(const Running &) = delete;
    Running &operator=(const Running &) = delete;
    ~Running() { owner_.set(State::idle); }

  private:
    Interrupter &owner_;
  };

  // From any thread, at any time.
  void cancel() noexcept;
  bool cancelled() const { return state_.load(std::memory_order_relaxed) == State::cancelled; }

  // PRAGMA busy_timeout reads and replaces the connection's busy handler. Between these two it has
  // SQLite's own, so the pragma keeps its meaning.
  void lend_lock_wait();
  void take_back_lock_wait();

private:
  enum class State { idle, running, cancelled };

  void set(State state) { state_.store(state, std::memory_order_relaxed); }
  void handle_busy();
  bool wait_for_lock(int earlier_tries);

  const Native &native_;
  Duration lock_wait_;
  Time waiting_since_;
  std::atomic<State> state_{State::idle};
};

} // namespace forebay::odbc::sqlite
