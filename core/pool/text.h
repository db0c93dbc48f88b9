#pragma once

#include <fmt/core.h>

#include <string>

namespace forebay {

std::string vtext(fmt::string_view pattern, fmt::format_args arguments);

// fmt::format, with the library's body compiled in one file only.
template <typename... Args>
std::string text(fmt::format_string<const Args &...> pattern, const Args &...arguments) {
  return vtext(pattern, fmt::make_format_args(arguments...));
}

} // namespace forebay
