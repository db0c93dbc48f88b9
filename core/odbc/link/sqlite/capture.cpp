#include "odbc/link/sqlite/capture.h"

#include "odbc/link/driver_manager.h"
#include "odbc/link/sqlite/fork.h"

#include <dlfcn.h>

namespace forebay::odbc::sqlite {
namespace {

thread_local Native *wanted = nullptr;

// SQLite calls this for every connection in the process, others' too.
int on_open(sqlite3 *db, char ** /*error*/, const sqlite3_api_routines *api) {
  if (wanted != nullptr && wanted->db == nullptr && api != nullptr) {
    *wanted = {db, api};
    forget_locks_at_fork(*api);
  }
  return SQLITE_OK;
}

} // namespace

Capture::Capture() {
  constexpr const char *kRegister = "sqlite3_auto_extension";
  static const Library::Symbol shared = Library("libsqlite3.so.0", "libsqliteodbc")[kRegister];
  // A program that exports a SQLite of its own makes the driver use that one.
  static const Library::Symbol programs{dlsym(RTLD_DEFAULT, kRegister)};
  // Each time, since anyone may reset the list; SQLite ignores a repeat.
  for (const decltype(&sqlite3_auto_extension) add : {shared, programs})
    if (add != nullptr)
      add(reinterpret_cast<void (*)()>(&on_open));
  wanted = &caught_;
}

Capture::~Capture() { wanted = nullptr; }

} // namespace forebay::odbc::sqlite
