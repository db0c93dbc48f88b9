#pragma once

// What psqlodbc cannot tell, asked through libpq on a connection of our own.

#include <string>

namespace forebay::odbc {

// Throws FOREBAY_NOT_SUPPORTED if a pooler lends this idle connection's server session to others
// between transactions. It costs one round trip, and behind a pooler a login and a few more.
void require_own_session(void *pgconn);
// The same, for a driver whose PGconn is out of reach, by a second login. Passes if that cannot be
// had.
void require_own_session_like(const std::string &conninfo);

// Logs in, and gives the SQLSTATE with which the server refused. Empty if it did not.
std::string sqlstate_of_login(const std::string &conninfo);

} // namespace forebay::odbc
