#pragma once

#include "cpython.h"

namespace forebay::python {

// Takes the GIL back. Once the interpreter is exiting, a daemon thread stays here for good.
void retake_gil(PyThreadState *thread);

// Runs a call that may block.
template <typename Call> auto without_gil(Call &&call) {
  PyThreadState *thread = PyEval_SaveThread();
  const auto outcome = call();
  retake_gil(thread);
  return outcome;
}

bool call_with_gil(void (*function)(const void *), const void *argument);

// Runs `body` with the GIL, from any thread. Gives false, and runs nothing, after `stop_callbacks`.
template <typename Body> bool with_gil(const Body &body) {
  return call_with_gil([](const void *erased) { (*static_cast<const Body *>(erased))(); }, &body);
}

// Sends the library's events to `log(level, pool, message)`, which is kept for good.
void start_events(PyObject *log);

// For exit: once this returns, no thread starts to run Python for the library.
void stop_callbacks();

} // namespace forebay::python
