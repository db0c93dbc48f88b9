#include "odbc/link/link.h"

#include "odbc/link/dialect.h"
#include "odbc/link/odbc_link.h"
#include "odbc/link/sqlite/native_link.h"

namespace forebay::odbc {

std::unique_ptr<Link> Link::open(const std::string &connection_string, const Dialect &dialect,
                                 Duration timeout) {
  if (dialect.native_sqlite)
    return sqlite::NativeLink::open(connection_string, dialect, timeout);
  return std::make_unique<OdbcLink>(connection_string, dialect, timeout);
}

} // namespace forebay::odbc
