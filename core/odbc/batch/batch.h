#pragma once

#include "odbc/link/link.h"
#include "pool/call.h"

#include <string_view>

namespace forebay::odbc {

// Does what `execute` would for each row in turn, adding to `progress` as it goes.
void execute_many(pool::Call &call, std::string_view sql, const ParameterRows &rows,
                  forebay_progress &progress);

} // namespace forebay::odbc
