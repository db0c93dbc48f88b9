#pragma once

#include "odbc/link/block.h"
#include "odbc/link/statement_handle.h"

#include <memory>

namespace forebay::odbc {

// Calls one of ODBC's catalog functions, by its SQL_API_ number, and gives all its rows. The handle
// must have no columns bound, and is left with its cursor open.
std::unique_ptr<Block> read_catalog(StatementHandle &handle, int32_t function,
                                    Parameters arguments);

} // namespace forebay::odbc
