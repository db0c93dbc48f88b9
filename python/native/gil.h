#pragma once

#include "cpython.h"

#include <cstdint>

namespace forebay::python {

// Takes the GIL back. Once the interpreter is exiting, a daemon thread stays here for good.
void retake_gil(PyThreadState *thread);

// Runs a call of the library that may block, and gives its status.
template <typename Call> int32_t without_gil(Call &&call) {
  PyThreadState *thread = PyEval_SaveThread();
  const int32_t status = call();
  retake_gil(thread);
  return status;
}

// Sends the library's events to `log(level, pool, message)`, which is kept for good.
void start_events(PyObject *log);
void stop_events();

} // namespace forebay::python
