#include "admin/access.h"

#include "odbc/keywords.h"

namespace forebay::admin {
namespace {

using odbc::is_one_of;

bool is_quantity(const manager::OptionInfo &option) {
  return is_one_of(option.type, {"integer", "number", "duration", "boolean"});
}

} // namespace

bool is_editable(const manager::OptionInfo &option) {
  return is_quantity(option) || is_one_of(option.name, {"isolation", "session_reset", "time_zone",
                                                        "node_role", "password"});
}

bool is_hidden(const manager::OptionInfo &option) {
  return !is_quantity(option) && !is_one_of(option.type, {"choice"}) &&
         !is_one_of(option.name, {"name", "connection_string", "user", "password_file", "time_zone",
                                  "nodes", "service", "discovery_user", "discovery_ca_file",
                                  "discovery_cert_file", "discovery_key_file"});
}

std::string redacted(const std::string &connection_string) {
  std::string shown;
  bool omitted = false;
  for (const odbc::Attribute &attribute : odbc::parse_connection_string(connection_string)) {
    const bool is_public =
        is_one_of(attribute.key, {"DRIVER", "DSN", "SERVER", "SERVERNAME", "HOST", "HOSTNAME",
                                  "PORT", "SERVICE", "SOCKET", "DATABASE", "DB", "DBQ", "UID",
                                  "USER", "USERNAME", "SSLMODE", "ENCRYPT"});
    // After a stray ";", even a key may be a piece of a password.
    if (!is_public && !is_one_of(attribute.key, {"PWD", "PASSWORD"})) {
      omitted = true;
      continue;
    }
    // A URI, "user/password" or libpq's own keywords may stand in for a name.
    const char *signs = is_one_of(attribute.key, {"UID", "USER", "USERNAME"}) ? "/:=;" : "@?=;";
    const bool plain = is_public && attribute.value.find_first_of(signs) == std::string::npos;
    shown += (shown.empty() ? "" : ";") + attribute.key + '=' + (plain ? attribute.value : kMask);
  }
  return omitted ? shown + ";..." : shown;
}

} // namespace forebay::admin
