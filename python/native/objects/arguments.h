#pragma once

#include "cpython.h"

#include <cstdint>
#include <span>

namespace forebay::python {

// The arguments of a fast-call method.
struct Arguments {
  PyObject *const *values;
  Py_ssize_t count; // of the positional ones
  PyObject *keywords;

  // Puts each argument at the place of its name, of which the first may also come by position.
  // Leaves the places of the others alone.
  bool read(const char *function, std::span<const char *const> names, Py_ssize_t positional,
            std::span<PyObject *> found) const;
  // For a function that takes one keyword, after any number of other arguments.
  bool keyword(const char *function, const char *name, PyObject *&value) const;
  // For a function with one optional argument, by position or by name.
  bool only(const char *function, const char *name, PyObject *&value) const;
};

inline bool is_given(PyObject *argument) { return argument != nullptr && argument != Py_None; }

// Reads a str as a C string, which lasts as long as `object`. No error quotes it.
bool read_text(PyObject *object, const char *name, const char *&text);

// Reads seconds or a timedelta, rounding up. Leaves `milliseconds` alone for None or null.
bool read_timeout(PyObject *timeout, int64_t &milliseconds);

} // namespace forebay::python
