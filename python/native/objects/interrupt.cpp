#include "objects/interrupt.h"

#include "gil.h"
#include "objects/errors.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>

// While the main thread is inside a driver, it can run no Python handler. There are two ways round:
//
// - Python's default handler is known to raise. The call stays on the main thread, and a hook in
//   front of the handler wakes an aide thread, which cancels it. signal.signal() removes the hook
//   and tells nobody, and a system call to look costs more than an SQLite query. So the first call
//   after a pause looks, and from then on the aide does, once a slice.
// - Whether a program's own handler raises is known only by running it. So the aide makes the call,
//   and the main thread is free for the handler. That costs two thread switches, which a kind of
//   call that was quick last time is spared.

namespace forebay::python {
namespace {

constexpr int64_t kSliceMs = 20;
constexpr std::chrono::milliseconds kQuick{1};

struct Outcome {
  int32_t status = FOREBAY_OK;
  forebay_error *error = nullptr;
};

// All that a child process must start afresh.
struct Aide {
  sem_t wake;
  // The borrow that the main thread is calling, under the default handler.
  std::atomic<forebay_conn> watched;
  std::atomic<bool> interrupted;
  std::atomic<bool> alert;  // it wakes by itself, once a slice
  std::atomic<bool> acting; // on `watched`; the main thread waits that out before it moves on
  // The call to make for the main thread.
  std::atomic<const LibraryCall *> job;
  Outcome outcome;
  sem_t done;
  // For the main thread only.
  bool started;
  bool lent;
} aide;

pthread_t main_thread;
PyObject *get_handler = nullptr;
PyObject *default_handler = nullptr;
PyObject *signal_number = nullptr;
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
  sem_post(&aide.wake);
  errno = saved_errno;
  inside = false;
}

void keep_hook() {
  struct sigaction action {};
  sigaction(SIGINT, nullptr, &action);
  if (action.sa_sigaction != hook && action.sa_handler != SIG_IGN && action.sa_handler != SIG_DFL) {
    hooked_action = action;
    action.sa_sigaction = hook;
    action.sa_flags |= SA_SIGINFO;
    sigaction(SIGINT, &action, nullptr);
  }
}

// False if a slice passed, or a signal came, first.
bool wait_a_slice(sem_t &semaphore) {
  timespec until{};
  clock_gettime(CLOCK_MONOTONIC, &until);
  constexpr long kSecond = 1'000'000'000;
  const long nanoseconds = until.tv_nsec + kSliceMs * 1'000'000;
  until = {until.tv_sec + nanoseconds / kSecond, nanoseconds % kSecond};
  return sem_clockwait(&semaphore, CLOCK_MONOTONIC, &until) == 0;
}

// Each side writes its flag and then reads the other's, so one of them sees both.
void tend_watched(bool slice_passed) {
  aide.acting = true;
  if (slice_passed) {
    aide.alert = false;
  }
  if (const forebay_conn conn = aide.watched) {
    aide.alert = true;
    if (aide.interrupted) {
      // Again each slice, since a cancel does nothing to a call that has yet to start.
      forebay_conn_cancel(conn, nullptr);
    } else if (slice_passed) {
      keep_hook();
    }
  }
  aide.acting = false;
}

void *serve(void * /*unused*/) {
  for (;;) {
    const bool woken = aide.alert ? wait_a_slice(aide.wake) : sem_wait(&aide.wake) == 0;
    if (const LibraryCall *job = aide.job.exchange(nullptr)) {
      aide.outcome = {};
      aide.outcome.status = (*job)(&aide.outcome.error);
      sem_post(&aide.done);
    }
    tend_watched(!woken);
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
  aide.alert = false;
  aide.acting = false;
  aide.job = nullptr;
  aide.lent = false;
  sem_init(&aide.wake, 0, 0);
  sem_init(&aide.done, 0, 0);
}

Outcome run_here(const LibraryCall &call) {
  Outcome outcome;
  outcome.status = without_gil([&] { return call(&outcome.error); });
  return outcome;
}

Outcome run_watched(forebay_conn conn, const LibraryCall &call) {
  aide.watched = conn;
  if (!aide.alert) {
    keep_hook();
    aide.alert = true;
    sem_post(&aide.wake);
  }
  const Outcome outcome = run_here(call);
  aide.watched = 0;
  while (aide.acting) {
    sched_yield();
  }
  if (outcome.status != FOREBAY_OK) {
    PyErr_CheckSignals();
  }
  return outcome;
}

Outcome run_aside(forebay_conn conn, const LibraryCall &call) {
  aide.lent = true;
  aide.job = &call;
  sem_post(&aide.wake);
  while (!without_gil([] { return wait_a_slice(aide.done); })) {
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
  if (aide.interrupted) {
    aide.interrupted = false;
  }
  if (PyErr_CheckSignals() != 0) {
    return {};
  }
  const Ref handler(PyObject_CallOneArg(get_handler, signal_number));
  if (!handler) {
    return {};
  }
  if (handler.get() == default_handler) {
    return run_watched(conn, call);
  }
  return PyCallable_Check(handler.get()) != 0 ? run_under_own_handler(conn, kind, call)
                                              : run_here(call);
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
  signal_number = PyLong_FromLong(SIGINT);
  // The wrapper in `signal` costs as much as a short query.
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
