#include "objects/interrupt.h"

#include "gil.h"
#include "objects/errors.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

// While the main thread is inside a driver, it can run no Python handler. There are two ways round:
//
// - Python's default handler is known to raise. The call stays on the main thread, and a hook in
//   front of the handler wakes an aide thread, which cancels it.
// - Whether a program's own handler raises is known only by running it. So the aide makes the call,
//   and the main thread is free for the handler. That costs two thread switches, which a kind of
//   call that was quick last time is spared.

namespace forebay::python {
namespace {

constexpr int64_t kSliceMs = 20;
constexpr std::chrono::milliseconds kQuick{1};

enum class Handler : uint8_t { kNone, kDefault, kOwn };

struct Outcome {
  int32_t status = FOREBAY_OK;
  forebay_error *error = nullptr;
};

// All that a child process must start afresh.
struct Aide {
  std::atomic<bool> started;
  sem_t wake;
  // The borrow that the main thread is calling, under the default handler.
  std::atomic<forebay_conn> watched;
  std::atomic<bool> interrupted;
  // Held across a cancel, so that the main thread can wait it out before its next call.
  pthread_mutex_t cancelling;
  // The call to make for the main thread.
  std::atomic<const LibraryCall *> job;
  Outcome outcome;
  sem_t done;
  bool lent; // main thread only
} aide;

pthread_t main_thread;
PyObject *get_handler = nullptr;
PyObject *default_handler = nullptr;
Handler hooked_handler = Handler::kNone;
struct sigaction hooked_action;
std::array<Py_hash_t, 509> quick_kinds;

bool on_main_thread() { return pthread_equal(pthread_self(), main_thread) != 0; }

void hook(int number, siginfo_t *info, void *context) {
  static std::atomic<bool> inside;
  if (inside.exchange(true)) {
    // Another library has chained to this hook, and then this hook to it.
    PyErr_SetInterruptEx(number);
    return;
  }
  const int saved_errno = errno;
  if ((hooked_action.sa_flags & SA_SIGINFO) != 0) {
    hooked_action.sa_sigaction(number, info, context);
  } else {
    hooked_action.sa_handler(number);
  }
  aide.interrupted = true;
  if (aide.started) {
    sem_post(&aide.wake);
  }
  errno = saved_errno;
  inside = false;
}

// signal.signal() removes the hook and tells nobody, so each call looks. While the hook is there,
// Python's handler is the one that it was.
Handler current_handler() {
  struct sigaction action {};
  sigaction(SIGINT, nullptr, &action);
  if (action.sa_sigaction == hook) {
    return hooked_handler;
  }
  if (action.sa_handler == SIG_IGN || action.sa_handler == SIG_DFL) {
    return Handler::kNone;
  }
  const Ref handler(PyObject_CallFunction(get_handler, "i", SIGINT));
  if (!handler) {
    PyErr_Clear();
    return Handler::kNone;
  }
  hooked_handler = handler.get() == default_handler ? Handler::kDefault : Handler::kOwn;
  hooked_action = action;
  action.sa_sigaction = hook;
  action.sa_flags |= SA_SIGINFO;
  sigaction(SIGINT, &action, nullptr);
  return hooked_handler;
}

bool cancel_watched() {
  pthread_mutex_lock(&aide.cancelling);
  const forebay_conn conn = aide.interrupted ? aide.watched.load() : 0;
  if (conn != 0) {
    forebay_conn_cancel(conn, nullptr);
  }
  pthread_mutex_unlock(&aide.cancelling);
  return conn != 0;
}

void *serve(void * /*unused*/) {
  for (;;) {
    sem_wait(&aide.wake);
    if (const LibraryCall *job = aide.job.exchange(nullptr)) {
      aide.outcome = {};
      aide.outcome.status = (*job)(&aide.outcome.error);
      sem_post(&aide.done);
    }
    // Again and again, since a cancel does nothing to a call that has yet to start.
    while (cancel_watched()) {
      usleep(kSliceMs * 1000);
    }
  }
}

bool start_aide() {
  if (!aide.started) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread{};
    aide.started = pthread_create(&thread, nullptr, serve, nullptr) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }
  return aide.started;
}

void reset_aide() {
  aide.started = false;
  aide.watched = 0;
  aide.job = nullptr;
  aide.lent = false;
  sem_init(&aide.wake, 0, 0);
  sem_init(&aide.done, 0, 0);
  pthread_mutex_init(&aide.cancelling, nullptr);
}

Outcome run_here(const LibraryCall &call) {
  Outcome outcome;
  outcome.status = without_gil([&] { return call(&outcome.error); });
  return outcome;
}

Outcome run_watched(forebay_conn conn, const LibraryCall &call) {
  aide.watched = conn;
  if (aide.interrupted) {
    sem_post(&aide.wake);
  }
  const Outcome outcome = run_here(call);
  aide.watched = 0;
  if (aide.interrupted) {
    cancel_watched(); // only to wait for the aide's
    if (outcome.status != FOREBAY_OK) {
      PyErr_CheckSignals();
    }
  }
  return outcome;
}

int32_t wait_for_aide() {
  timespec until{};
  clock_gettime(CLOCK_MONOTONIC, &until);
  constexpr long kSecond = 1'000'000'000;
  const long nanoseconds = until.tv_nsec + kSliceMs * 1'000'000;
  until = {until.tv_sec + nanoseconds / kSecond, nanoseconds % kSecond};
  return sem_clockwait(&aide.done, CLOCK_MONOTONIC, &until) == 0 ? FOREBAY_OK : FOREBAY_WOULD_BLOCK;
}

Outcome run_aside(forebay_conn conn, const LibraryCall &call) {
  aide.lent = true;
  aide.job = &call;
  sem_post(&aide.wake);
  while (without_gil(wait_for_aide) != FOREBAY_OK) {
    if (PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0) {
      forebay_conn_cancel(conn, nullptr);
    }
    if (!aide.lent) {
      // A handler forked, and this is the child: the borrow is stale, and the call says so.
      return run_here(call);
    }
  }
  aide.lent = false;
  return aide.outcome;
}

Outcome run_under_own_handler(forebay_conn conn, Py_hash_t kind, const LibraryCall &call) {
  Py_hash_t &quick = quick_kinds[static_cast<size_t>(kind) % quick_kinds.size()];
  bool was_quick = false;
  const auto timed = [&](forebay_error **error) {
    const auto start = std::chrono::steady_clock::now();
    const int32_t status = call(error);
    was_quick = std::chrono::steady_clock::now() - start < kQuick;
    return status;
  };
  const Outcome outcome = quick == kind ? run_here(timed) : run_aside(conn, timed);
  quick = was_quick ? kind : 0;
  return outcome;
}

Outcome run_on_main_thread(forebay_conn conn, Py_hash_t kind, const LibraryCall &call) {
  // The aide is lent when a handler makes a call of its own.
  if (aide.lent || !start_aide()) {
    return run_here(call);
  }
  const Handler handler = current_handler();
  if (aide.interrupted) {
    aide.interrupted = false;
  }
  if (PyErr_CheckSignals() != 0) {
    return {};
  }
  switch (handler) {
  case Handler::kDefault:
    return run_watched(conn, call);
  case Handler::kOwn:
    return run_under_own_handler(conn, kind, call);
  default:
    return run_here(call);
  }
}

// Makes `error` the context of the exception that a handler raised.
void attach_as_context(forebay_error *error) {
  const SavedException interrupt;
  fail(error);
  const SavedException failure;
  PyException_SetContext(interrupt.get(), Py_NewRef(failure.get()));
}

int note_main_thread(void * /*unused*/) {
  main_thread = pthread_self();
  return 0;
}

} // namespace

bool prepare_interrupts() {
  reset_aide();
  pthread_atfork(nullptr, nullptr, [] {
    note_main_thread(nullptr);
    reset_aide();
  });
  // Pending calls run on the main thread, whichever thread imports the module.
  Py_AddPendingCall(note_main_thread, nullptr);
  get_handler = import_from("_signal", "getsignal");
  default_handler = get_handler == nullptr ? nullptr : import_from("signal", "default_int_handler");
  return default_handler != nullptr;
}

int64_t patience_ms() { return on_main_thread() ? kSliceMs : int64_t{FOREBAY_FOREVER}; }

bool run_interruptibly(forebay_conn conn, Py_hash_t kind, LibraryCall call) {
  const Outcome outcome = on_main_thread() ? run_on_main_thread(conn, kind, call) : run_here(call);
  if (PyErr_Occurred() == nullptr) {
    if (outcome.status == FOREBAY_OK) {
      return true;
    }
    fail(outcome.error);
  } else if (outcome.status == FOREBAY_COMMIT_UNKNOWN) {
    attach_as_context(outcome.error);
  } else {
    forebay_error_free(outcome.error);
  }
  return false;
}

} // namespace forebay::python
