#include "manager/messages.h"

#include "pool/ascii.h"

#include <numeric>
#include <vector>

namespace forebay::manager {
namespace {

constexpr size_t kLongestQuote = 64;

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      // A changed letter costs as much as two edits, which favours names that share a whole part.
      const size_t changed = diagonal + (ascii::lower(letter) == ascii::lower(b[i - 1]) ? 0 : 2);
      diagonal = row[i];
      row[i] = std::min({changed, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

} // namespace

bool can_quote(std::string_view written) {
  return written.size() <= kLongestQuote &&
         std::none_of(written.begin(), written.end(), [](char c) {
           return ascii::is_control(c) || ascii::is_wide(c) || c == '=' || c == '@';
         });
}

std::string_view nearest(std::string_view written, std::span<const std::string_view> names) {
  return *std::ranges::min_element(names, {}, [&](std::string_view right) {
    const double share = static_cast<double>(edit_distance(written, right)) /
                         static_cast<double>(written.size() + right.size());
    return std::pair(share, !written.starts_with(right)); // "username" is nearer `user` than `name`
  });
}

} // namespace forebay::manager
