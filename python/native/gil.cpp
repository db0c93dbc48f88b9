#include "gil.h"

#include <forebay.h>

#include <atomic>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

namespace forebay::python {
namespace {

// Each side writes its own and then reads the other's, so one of them sees both.
std::atomic<bool> stopped;
std::atomic<int> entering; // threads that are on their way to the GIL

// CPython before 3.14 calls pthread_exit in a thread that wants the GIL during finalisation. The
// unwinding would run destructors without the GIL, or abort in a `noexcept` frame, so it stops
// here.
template <typename Body> void park_if_ended(Body body) {
  try {
    body();
  } catch (...) {
    for (;;) {
      pause();
    }
  }
}

void deliver(void *context, int32_t level, const char *pool, const char *message) {
  with_gil([&] {
    auto *log = static_cast<PyObject *>(context);
    PyObject *outcome = PyObject_CallFunction(log, "iNN", level, readable(pool), readable(message));
    if (outcome == nullptr) {
      PyErr_WriteUnraisable(log);
    }
    Py_XDECREF(outcome);
  });
}

void set_log(forebay_log_callback callback, PyObject *log) {
  without_gil([&] {
    forebay_set_log_callback(callback, log, nullptr);
    return FOREBAY_OK;
  });
}

} // namespace

void retake_gil(PyThreadState *thread) {
  park_if_ended([&] { PyEval_RestoreThread(thread); });
}

bool call_with_gil(void (*function)(const void *), const void *argument) {
  ++entering;
  if (stopped) {
    --entering;
    return false;
  }
  bool ran = false;
  park_if_ended([&] {
    const PyGILState_STATE state = PyGILState_Ensure();
    --entering;
    ran = !stopped;
    if (ran) {
      function(argument);
    }
    PyGILState_Release(state);
  });
  return ran;
}

void start_events(PyObject *log) {
  pthread_atfork(nullptr, nullptr, [] { entering = 0; });
  set_log(deliver, Py_NewRef(log));
}

void stop_callbacks() {
  set_log(nullptr, nullptr);
  stopped = true;
  without_gil([] {
    while (entering != 0) {
      sched_yield();
    }
    return true;
  });
}

} // namespace forebay::python
