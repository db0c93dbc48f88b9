#pragma once

#include <forebay.h>

namespace forebay::odbc {

// A forebay_result that owns what it points to.
struct Block : forebay_result {};

} // namespace forebay::odbc
