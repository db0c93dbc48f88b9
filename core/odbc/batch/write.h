#pragma once

#include "odbc/sql/syntax.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace forebay::odbc {

// A write to one table, in a form that is simple enough to reason about.
struct Write {
  enum class Form {
    // INSERT INTO table [(columns)] VALUES (markers and constants)
    //   [ON CONFLICT [(columns)] DO NOTHING]
    insert,
    upsert, // the same, but ending with ON DUPLICATE KEY UPDATE and no more markers
    update  // UPDATE table SET ...
  };

  // Nothing for any other text.
  static std::optional<Write> parse(std::string_view sql, const sql::Syntax &syntax);

  // The same INSERT, with its row written `count` times.
  std::string with_rows(size_t count) const;

  Form form = Form::insert;
  // The parts of the table's name, as written. Each is safe between single quotes.
  std::vector<std::string> table;
  std::string qualified_table;
  std::vector<std::string> columns; // as sql::normalise gives them; empty if there is no list
  std::vector<size_t> marked;       // for each marker, its place in the row

  std::string head;
  std::string row;
  std::string tail;
};

// Whether one statement for many rows does just what a statement for each would, and can be undone.
struct Merging {
  bool allowed = false;
  // The parameter for a column that generates ids. Rows must all give an id, or in the form
  // `insert` all leave it NULL.
  std::optional<size_t> id_parameter;
  // An array would draw them in ever larger lots, and leave a gap.
  bool generates_ids = false;
};

} // namespace forebay::odbc
