#pragma once

// The connection strings of Forebay's ODBC driver.

#include "manager/options.h"

namespace forebay::manager {

// Either a pool's name and a login, or a connection string and the options of a connect.
struct DropIn {
  std::optional<std::string> pool;
  std::optional<std::string> user;
  std::optional<std::string> password;
  std::string connection_string;
  std::vector<Assignment> options;
};

// `user` and `password` may be null or empty; else they win over the string's.
DropIn read_drop_in(std::string_view connection_string, const char *user, const char *password);

} // namespace forebay::manager
