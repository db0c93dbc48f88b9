#pragma once

#include "odbc/link/statement_handle.h"

#include <memory>
#include <vector>

namespace forebay::odbc {

// Rows of parameters, bound to a handle column by column. A column's values have one type, or are
// NULL.
class ParameterArray {
public:
  ParameterArray(const ParameterRows &rows, const Dialect &dialect);

  // For each marker, a value of its type.
  Parameters exemplars() const { return exemplars_; }

  // Gives the number of rows affected. The handle is then fit only to be freed.
  int64_t execute(StatementHandle &handle, std::string_view sql);

private:
  struct Column {
    std::unique_ptr<char[]> data;
    std::vector<SQLLEN> lengths;
  };

  void bind_column(const StatementHandle &handle, size_t marker);

  const Dialect &dialect_;
  ParameterRows rows_;
  std::vector<forebay_value> exemplars_;
  std::vector<Column> columns_;
  std::vector<SQLUSMALLINT> statuses_;
};

} // namespace forebay::odbc
