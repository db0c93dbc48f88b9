#pragma once

#define SQLITE_CORE // or the header would redefine SQLite's names for an extension
#include <sqlite3ext.h>

namespace forebay::odbc::sqlite {

// The driver's own connection, and the functions of the SQLite that made it.
struct Native {
  sqlite3 *db = nullptr;
  const sqlite3_api_routines *api = nullptr;
};

// Catches the first connection that this thread opens while it lives, as an automatic extension.
// So nothing is linked or exported, and the user's LoadExt stays theirs.
class Capture {
public:
  Capture();
  Capture(const Capture &) = delete;
  Capture &operator=(const Capture &) = delete;
  ~Capture();

  // `db` is null if none was opened.
  const Native &caught() const { return caught_; }

private:
  Native caught_;
};

} // namespace forebay::odbc::sqlite
