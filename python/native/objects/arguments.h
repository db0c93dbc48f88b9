#pragma once

#include "cpython.h"

#include <cstdint>

namespace forebay::python {

// The arguments of a fast-call method.
struct Arguments {
  PyObject *const *values;
  Py_ssize_t count; // of the positional ones
  PyObject *keywords;

  // Finds the one keyword that `function` takes. Leaves `value` alone if it was not given.
  bool keyword(const char *function, const char *name, PyObject *&value) const;
  // The same, for a function with one optional argument, by position or by name.
  bool only(const char *function, const char *name, PyObject *&value) const;
};

// Reads seconds or a timedelta, rounding up. Leaves `milliseconds` alone for None or null.
bool read_timeout(PyObject *timeout, int64_t &milliseconds);

} // namespace forebay::python
