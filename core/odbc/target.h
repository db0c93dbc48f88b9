#pragma once

// Where a connection string leads. Nothing here connects; faults are thrown as by `make_adapter`.

#include "odbc/keywords.h"
#include "odbc/settings.h"

namespace forebay::odbc {

// The driver's library. Also gives `keywords` the data source's entries, if they name one.
std::string library_of(Keywords &keywords);

// Empty if it has been removed.
std::string working_folder();

// With the database's path starting from `folder`, if the string itself gives a relative one.
std::string anchored(const std::string &connection_string, const std::string &folder);

struct Target {
  bool follows_folder = false;   // its database has a relative path
  bool embedded = false;         // it has no server
  std::string connection_string; // with that path starting from the folder
  // Equal only for strings that the driver reads alike. It holds the password.
  std::string meaning;
};

Target target_of(const Settings &settings, const std::string &folder);

} // namespace forebay::odbc
