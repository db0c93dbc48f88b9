#pragma once

#include "cpython.h"

#include <forebay.h>

namespace forebay::python {

bool add_transaction_type(PyObject *module);

// The context variable that holds the innermost open scope. Null until one is first entered.
inline PyObject *scope_variable = nullptr;

forebay_txn look_up_transaction();

// What a borrow by the running thread or task joins, or 0.
inline forebay_txn current_transaction() {
  return scope_variable == nullptr ? 0 : look_up_transaction();
}

} // namespace forebay::python
