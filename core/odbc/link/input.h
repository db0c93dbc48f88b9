#pragma once

#include "odbc/link/link.h"

#include <string_view>

// What every link refuses before anything runs.
namespace forebay::odbc {

struct Dialect;

inline constexpr size_t kMostParameters = 32'766;
inline constexpr size_t kLongestInput = 1'000'000'000; // bytes of SQL, or of one parameter

bool is_utf8(std::string_view text);
// In lower case, with hyphens.
bool is_uuid(std::string_view text);
void check_sql(std::string_view sql);
void check_parameters(Parameters parameters, const Dialect &dialect);
[[noreturn]] void refuse_parameter_count(size_t markers, size_t given,
                                         std::string_view advice = {});

} // namespace forebay::odbc
