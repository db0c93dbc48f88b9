#include "odbc/sql/syntax.h"

#include <algorithm>

namespace forebay::odbc::sql {

Words::Words(std::initializer_list<std::string_view> lists) {
  for (std::string_view list : lists) {
    while (!list.empty()) {
      const size_t length = std::min(list.find(' '), list.size());
      if (length > 0) {
        sorted_.push_back(list.substr(0, length));
      }
      list.remove_prefix(std::max<size_t>(length, 1));
    }
  }
  std::ranges::sort(sorted_);
}

bool Words::contains(std::string_view word) const {
  return std::ranges::binary_search(sorted_, word);
}

} // namespace forebay::odbc::sql
