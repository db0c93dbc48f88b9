#pragma once

// Narrow text is UTF-8, and wide text UTF-16.

#include <sql.h>
#include <sqlext.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace forebay::driver {

// `size` counts characters, or is SQL_NTS.
template <typename Char> std::span<const Char> text_of(const Char *text, SQLINTEGER size) {
  if (text == nullptr) {
    return {};
  }
  if (size < 0) {
    for (size = 0; text[size] != 0; ++size) {
    }
  }
  return {text, static_cast<size_t>(size)};
}

// Empty if it is not UTF-16.
std::optional<std::string> narrow(std::span<const SQLWCHAR> text);
inline std::optional<std::string> narrow(std::span<const SQLCHAR> text) {
  return std::string(text.begin(), text.end());
}

// What is not UTF-8 becomes U+FFFD.
std::vector<SQLWCHAR> widen(std::string_view text);

// ODBC takes text that it only reads by a mutable pointer.
inline SQLCHAR *odbc_text(const std::string &text) {
  return reinterpret_cast<SQLCHAR *>(const_cast<char *>(text.c_str()));
}

// Cuts `text` to `capacity` characters with its NUL, and gives its whole length in `unit`s each.
template <typename Char>
SQLRETURN copy_out(std::string_view text, Char *buffer, SQLSMALLINT capacity, SQLSMALLINT *size,
                   size_t unit = 1) {
  std::vector<Char> whole;
  if constexpr (std::is_same_v<Char, SQLWCHAR>) {
    whole = widen(text);
  } else {
    whole.assign(text.begin(), text.end());
  }
  if (size != nullptr) {
    *size = std::min<size_t>(whole.size() * unit, std::numeric_limits<SQLSMALLINT>::max());
  }
  if (buffer != nullptr && capacity > 0) {
    *std::copy_n(whole.begin(), std::min<size_t>(whole.size(), capacity - 1), buffer) = 0;
  }
  return buffer == nullptr || std::ssize(whole) < capacity ? SQL_SUCCESS : SQL_SUCCESS_WITH_INFO;
}

} // namespace forebay::driver
