#pragma once

#include <string>
#include <utility>
#include <vector>

namespace forebay::pool {

// Names and values, sorted by name, each name once.
using Labels = std::vector<std::pair<std::string, std::string>>;

} // namespace forebay::pool
