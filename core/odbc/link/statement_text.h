#pragma once

#include "odbc/link/dialect.h"

#include <string>
#include <string_view>
#include <vector>

namespace forebay::odbc {

// An SQL text, what the link must know of it, and the form in which a driver gets it.
class StatementText {
public:
  StatementText(std::string_view sql, const Dialect &dialect);

  // Fits the text to these parameters; true if that changed `sent`. Throws if their number is
  // wrong.
  bool fit(Parameters parameters);
  const std::string &sent() const { return sent_; }

  bool is_read = false;         // one statement, so one result
  bool is_write = false;        // likewise, but for what its triggers give
  bool is_silent_write = false; // a write that gives no rows
  bool plannable = false;
  bool spoils_plans = false;
  bool keeps_locks_and_schema = false; // so a plan that has run in this transaction still holds

private:
  struct Marker {
    size_t offset;
    bool null_tested = false;
    Cast cast;
  };
  struct Markers {
    std::vector<Marker> found;
    bool all_found = true;
  };

  Markers find_markers(bool backslashes) const;
  void locate(size_t count);
  void render();

  const Dialect &dialect_;
  std::string sql_;
  std::string sent_;
  std::vector<Marker> cast_markers_;
  size_t count_ = 0;
  bool located_ = false;
};

} // namespace forebay::odbc
