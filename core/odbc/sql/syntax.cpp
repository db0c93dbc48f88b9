#include "odbc/sql/syntax.h"

#include <algorithm>

namespace forebay::odbc::sql {

Words::Words(std::initializer_list<std::string_view> lists) {
  for (std::string_view list : lists) {
    while (!list.empty()) {
      const size_t length = std::min(list.find(' '), list.size());
      if (length > 0) {
        words_.insert(list.substr(0, length));
      }
      list.remove_prefix(std::max<size_t>(length, 1));
    }
  }
}

} // namespace forebay::odbc::sql
