#pragma once

#include "odbc/sql/syntax.h"

#include <string_view>

namespace forebay::odbc::sql {

// True if a statement of the text says that it ends the transaction, or begins another. Where
// `ddl_commits`, so do those that commit in passing. What a procedure does cannot be seen.
bool ends_transaction(std::string_view sql, const Syntax &syntax, bool ddl_commits);

} // namespace forebay::odbc::sql
