#include "text.h"

#include <locale>

namespace forebay::driver {
namespace {

static_assert(sizeof(SQLWCHAR) == sizeof(char16_t));

const auto &utf16() {
  return std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic());
}

} // namespace

std::optional<std::string> narrow(std::span<const SQLWCHAR> text) {
  constexpr size_t kMostBytesEach = 3;
  std::string result(text.size() * kMostBytesEach, '\0');
  const auto *from = reinterpret_cast<const char16_t *>(text.data());
  const char16_t *const end = from + text.size();
  auto *const start = reinterpret_cast<char8_t *>(result.data());
  char8_t *to = start;
  std::mbstate_t state{};
  utf16().out(state, from, end, from, start, start + result.size(), to);
  result.resize(to - start);
  return from == end ? std::optional(std::move(result)) : std::nullopt;
}

std::vector<SQLWCHAR> widen(std::string_view text) {
  std::u16string result(text.size(), u'\0');
  const auto *from = reinterpret_cast<const char8_t *>(text.data());
  const char8_t *const end = from + text.size();
  char16_t *to = result.data();
  while (from != end) {
    std::mbstate_t state{};
    utf16().in(state, from, end, from, to, result.data() + result.size(), to);
    if (from != end) {
      ++from;
      *to++ = u'\uFFFD';
    }
  }
  return {result.data(), to};
}

} // namespace forebay::driver
