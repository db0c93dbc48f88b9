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

// Sends the library's events to `log(level, pool, message)`, which is kept for good.
void start_events(PyObject *log);
void stop_events();

} // namespace forebay::python
