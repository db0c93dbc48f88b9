#pragma once

#include <span>
#include <string_view>

namespace forebay::admin::console {

struct Asset {
  std::string_view path; // under page/, such as "/index.html"
  std::string_view content_type;
  std::string_view contents;
};

// The console's files, compiled in. They hold no data of the process, so they need no token.
std::span<const Asset> assets();

} // namespace forebay::admin::console
