#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace forebay::odbc {

// ODBC's own numbers.
enum class Isolation {
  unset = 0,
  read_uncommitted = 1,
  read_committed = 2,
  repeatable_read = 4,
  serializable = 8
};

enum class SessionReset { automatic, always, never };

// What shapes a session. Defaults, ranges and meanings are in the option table of core/manager.
struct Settings {
  std::string connection_string;
  std::optional<std::string> user;
  std::optional<std::string> password;
  std::optional<std::string> password_file;
  bool autocommit = false;
  bool read_only = false;
  Isolation isolation = Isolation::unset;
  std::optional<std::string> time_zone;
  std::vector<std::string> init_sql;
  SessionReset session_reset = SessionReset::automatic;
  int64_t statement_cache = 0;
  // Keeps the driver's own rollback rule and the server's time zone, as with no pool.
  bool as_the_driver = false;
  // That, and the user's own keywords for how the driver gives values.
  bool drop_in = false;
  // Each connect is given its host and port.
  bool has_nodes = false;
  bool prepares = false; // `transactions` is xa

  bool operator==(const Settings &) const = default;
};

} // namespace forebay::odbc
