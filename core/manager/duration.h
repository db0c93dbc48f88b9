#pragma once

#include "pool/time.h"

#include <optional>
#include <string_view>

namespace forebay::manager {

// Reads "500ms", "30 s", "1.5min" or bare seconds. Gives kForever for "off", "inf", -1 and anything
// past a century, and nothing if the text is no duration. Only zero gives zero.
std::optional<Duration> parse_duration(std::string_view text);

} // namespace forebay::manager
