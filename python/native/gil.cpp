#include "gil.h"

#include <forebay.h>

#include <unistd.h>

namespace forebay::python {
namespace {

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
  park_if_ended([&] {
    const PyGILState_STATE state = PyGILState_Ensure();
    auto *log = static_cast<PyObject *>(context);
    PyObject *outcome = PyObject_CallFunction(log, "iNN", level, readable(pool), readable(message));
    if (outcome == nullptr) {
      PyErr_WriteUnraisable(log);
    }
    Py_XDECREF(outcome);
    PyGILState_Release(state);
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

void start_events(PyObject *log) { set_log(deliver, Py_NewRef(log)); }

void stop_events() { set_log(nullptr, nullptr); }

} // namespace forebay::python
