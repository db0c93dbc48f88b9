#pragma once

#include "odbc/link/block_builder.h"
#include "odbc/link/layout.h"
#include "odbc/link/statement_handle.h"

#include <memory>
#include <string>

namespace forebay::odbc {

// Turns fetched rows into blocks. All of a link's statements bind their columns to its one buffer,
// which holds nothing between calls.
class RowReader {
public:
  explicit RowReader(const Dialect &dialect) : dialect_(dialect) {}

  // Before a result's first `read`. Calls the driver only if other columns were bound.
  void bind(StatementHandle &handle, const Layout &layout);

  struct Rows {
    std::unique_ptr<Block> block;
    bool last;
  };
  Rows read(StatementHandle &handle, const Layout &layout, int64_t affected);

  // Binds, and gives at least one block.
  Blocks read_all(StatementHandle &handle, const Layout &layout, int64_t affected);

  std::unique_ptr<Block> no_rows(int64_t affected) { return builder_.no_rows(affected); }

private:
  struct Place {
    StatementHandle &handle;
    const Layout &layout;
    size_t row; // within what was last fetched
    size_t column;
  };

  size_t rows_per_fetch(const Layout &layout) const;
  bool read_bound(StatementHandle &handle, const Layout &layout);
  bool read_unbound(StatementHandle &handle, const Layout &layout);
  void seek(const Place &place) const;
  void add_fetched(const Place &place, size_t expected_size);
  void add_null(const Place &place);
  void add(const Place &place, std::string_view data);
  void add_temporal(const Place &place, Reading reading, std::string_view data);
  bool is_infinite(const Place &place) const;

  const Dialect &dialect_;
  BlockBuilder builder_;
  std::unique_ptr<char[]> buffer_;
};

} // namespace forebay::odbc
