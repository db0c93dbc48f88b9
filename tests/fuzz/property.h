#pragma once

#include <string_view>

// Each fuzzer defines this.
void check_properties(std::string_view input);

// Aborts unless the property holds.
void require(bool holds, const char *property);
