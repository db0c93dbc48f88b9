#pragma once

#include "odbc/link/block_builder.h"
#include "odbc/link/statement_handle.h"

#include <memory>
#include <vector>

namespace forebay::odbc {

// The forebay_value type that a reading gives.
int32_t value_type(Reading reading);

// The columns of a write that matched no row, by name alone; null if it has none.
std::shared_ptr<const Shape> unmatched_shape(const StatementHandle &handle);

// A result's columns, and how to read each.
struct Layout {
  // Describes the handle's current result. If nothing differs, keeps the shape and allocates
  // nothing.
  void refresh(const StatementHandle &handle, const Dialect &dialect);

  std::shared_ptr<const Shape> shape; // null if there are no columns
  std::vector<Reading> readings;
};

} // namespace forebay::odbc
