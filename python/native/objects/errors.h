#pragma once

#include "cpython.h"

#include <forebay.h>

#include <cstddef>

namespace forebay::python {

bool import_errors();

// Each of these sets the exception of forebay._errors that fits, and gives null.

// Frees `error`.
std::nullptr_t fail(forebay_error *error);
// Replaces any exception that is set. `format` is as for PyUnicode_FromFormat.
std::nullptr_t fail(int32_t status, const char *sqlstate, const char *format, ...);

// Runs `call(&error)`, and raises its failure.
template <typename Call> bool checked(Call &&call) {
  forebay_error *error = nullptr;
  if (call(&error) == FOREBAY_OK) {
    return true;
  }
  fail(error);
  return false;
}

} // namespace forebay::python
