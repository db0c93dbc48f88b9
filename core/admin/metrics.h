#pragma once

// Prometheus' text format. It wants each family's samples together, so a process gives its own
// family by family.

#include <span>
#include <string>
#include <vector>

namespace forebay::admin {

using Samples = std::vector<std::string>;

Samples own_samples();
// `silent` counts the processes that gave none.
std::string exposition(std::span<const Samples> processes, size_t silent);

} // namespace forebay::admin
