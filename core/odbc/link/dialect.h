#pragma once

#include "odbc/link/link.h"
#include "odbc/sql/classifier.h"
#include "pool/error.h"

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace forebay::odbc {

// How a column is taken from the driver.
enum class Reading : uint8_t {
  integer,
  unsigned_integer,
  single_float,
  double_float,
  boolean,
  text,
  uuid,
  bytes,
  decimal,
  date,
  date_struct,
  time,
  timestamp,
  timestamp_struct,
  instant,
  integer_text
};

enum class Fetching {
  unbound,   // SQLGetData for each value, and no 64-bit C type: all that every driver has
  in_arrays, // many rows at a time, and SQLSetPos and SQLGetData for a value that did not fit
  // Likewise, but SQLSetPos does not work. From a value that did not fit, the cursor is moved back
  // and goes on a row at a time.
  in_arrays_while_they_fit
};

// How many rows of parameters for one write can be sent together.
enum class Arrays {
  unused,
  pipelined, // by Link::run_pipeline, where the link can; needs `taps_libpq`
  in_bulk    // by Link::run_array: the server runs one INSERT or UPDATE for all
};

// The SQL type that a marker is cast to. An empty name means no cast.
struct Cast {
  std::string_view type;
  int scale = -1; // if not negative, follows `type` and is followed by ")"

  bool operator==(const Cast &) const = default;
};

// `words` are in lower case.
inline bool mentions_any(const sql::Mentions &text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return std::binary_search(text.names.begin(), text.names.end(), word);
  });
}

// How one driver's statements and values must be handled. A hook that is null is not needed.
struct Dialect {
  const sql::Syntax &(*syntax)() = nullptr;
  // Why the database cannot take this well-formed value unchanged, or null if it can.
  const char *(*refusal)(const forebay_value &value) = nullptr;
  // Statements run on the driver's own sqlite3 handle, and nothing below applies.
  bool native_sqlite = false;

  // Parameters.
  bool backslashes_by_default = false; // whether \ escapes in a string, unless a session says not
  std::string_view marker_advice;      // added to the error for too few parameters
  // With this, what has no C type is bound as VARCHAR and its marker is cast, so that the server
  // sees one type however the statement is run.
  Cast (*cast)(const forebay_value &value) = nullptr;
  bool numbers_as_text = false;
  bool binds_64_bits = true;     // else such an integer goes as a decimal
  bool text_as_unicode = false;  // as VARCHAR, what the server's code page lacks would become "?"
  std::string_view cast_opening; // ahead of the type, and holds the marker
  // For a marker with no cast in `? IS NULL`, where the server can infer no type.
  std::string_view null_test_type;
  Arrays arrays = Arrays::unused; // needs `cast`

  // Texts.
  // Rewrites a text that the driver would mishandle.
  void (*shield)(std::string &sql, bool has_parameters) = nullptr;
  // True if a plan of this read or write could give another answer than its text.
  bool (*defies_planning)(std::string_view sql) = nullptr;
  // True if this statement may change what the texts of existing plans mean.
  bool (*spoils_plans)(const sql::Classification &what) = nullptr;

  // Plans.
  // True if the plan may be to blame, and nothing has been changed.
  bool (*blames_plan)(const Error &error) = nullptr;
  // A plan fixes the type that it inferred for text. If a column then changes from integer to text,
  // the plan would store "007" as "7". Needs `taps_libpq`.
  bool plan_infers_types = false;
  bool error_aborts_transaction = false;
  bool plan_fixes_columns = false; // a plan fails sooner than give other columns
  // After an error amid its rows, a plan's next run waits for the rest of them for ever.
  bool error_amid_rows_jams_plan = false;

  // SQLCancel on any statement handle stops the connection's query. If none is running, it closes
  // that handle's cursor with no lock, so it is given a handle that is used for nothing else.
  bool cancels_by_connection = false;

  // Results.
  Fetching fetching = Fetching::unbound;
  bool holds_whole_result = false; // so fetching never waits on the server
  // Dates too. Faster than text. A zero one is written to its struct, and then called NULL.
  bool timestamps_in_structs = false;
  // For a column of floats or timestamps, by SQL_DESC_LOCAL_TYPE_NAME.
  Reading (*refine)(Reading reading, std::string_view type_name) = nullptr;
  // Dates, timestamps, instants and the types of parameters come from libpq, not from the driver.
  bool taps_libpq = false;
};

} // namespace forebay::odbc
