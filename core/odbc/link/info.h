#pragma once

#include "odbc/link/link.h"

#include <memory>

namespace forebay::odbc {

// SQLGetInfo's answer, as a result of one value.
std::unique_ptr<Block> read_info(Link &link, int32_t type);

} // namespace forebay::odbc
