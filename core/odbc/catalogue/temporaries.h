#pragma once

#include "odbc/sql/syntax.h"

#include <string>
#include <string_view>
#include <vector>

namespace forebay::odbc {

// An object that only its own session sees. A table's rows are session state, and a view could do
// anything.
struct Temporary {
  std::string name; // in the form of sql::normalise
  bool is_view = false;

  auto operator<=>(const Temporary &) const = default;
};

// Those that the text may create.
std::vector<Temporary> temporaries_in(std::string_view statement, const sql::Syntax &syntax);

} // namespace forebay::odbc
