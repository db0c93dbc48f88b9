#pragma once

#include "cpython.h"

#include <forebay.h>

namespace forebay::python {

struct Borrow;

// What a cursor keeps of a result, beside its rows. Most results have none of it.
struct ResultExtras {
  forebay_result *next; // the text's following result
  PyObject *messages;
  PyObject *converters; // for each column, a function or None

  // Takes them from a result's first block.
  bool take_from(forebay_result &first);
  // The result's layout, after the connection's converters and the package's switches.
  PyObject *tailor(const forebay_result &first, Borrow &connection, bool lowercase);
  void clear();
};

} // namespace forebay::python
