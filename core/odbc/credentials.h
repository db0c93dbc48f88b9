#pragma once

#include "odbc/settings.h"
#include "pool/adapter.h"

#include <optional>
#include <string>

namespace forebay::odbc {

// What replaces the connection string's own login. A part that is unset is left as written there.
struct Credentials {
  std::optional<std::string> user;
  std::optional<std::string> password;
  // They are a borrower's, so no secret of the process may make up for a missing password.
  bool of_request = false;
};

// The order's login, or else the pool's, with `password_file` read afresh.
Credentials credentials_for(const Settings &settings, const pool::Order &order);

// Less a byte order mark and the line ends that editors add.
std::string read_password_file(const std::string &path);

// `message` with the password masked, in case a driver has quoted it.
std::string without_secret(std::string message, const std::optional<std::string> &password);

} // namespace forebay::odbc
