#pragma once

// A connect borrows, and a disconnect returns.

#include "statement.h"

namespace forebay::driver {

// Each is empty if the program's was not UTF-16.
SQLRETURN borrow(Connection &connection, const std::optional<std::string> &connection_string,
                 const std::optional<std::string> &user,
                 const std::optional<std::string> &password);
SQLRETURN disconnect(SQLHDBC handle);

template <typename Char>
SQLRETURN connect(SQLHDBC handle, Char *source, SQLSMALLINT source_size, Char *user,
                  SQLSMALLINT user_size, Char *password, SQLSMALLINT password_size) {
  const std::optional<std::string> name = narrow(text_of(source, source_size));
  return borrow(connection_of(handle), name ? "DSN=" + *name : name,
                narrow(text_of(user, user_size)), narrow(text_of(password, password_size)));
}

// It never prompts.
template <typename Char>
SQLRETURN driver_connect(SQLHDBC handle, SQLHWND, Char *text, SQLSMALLINT size, Char *completed,
                         SQLSMALLINT capacity, SQLSMALLINT *completed_size, SQLUSMALLINT) {
  Connection &connection = connection_of(handle);
  const std::optional<std::string> connection_string = narrow(text_of(text, size));
  if (borrow(connection, connection_string, "", "") != SQL_SUCCESS) {
    return SQL_ERROR;
  }
  const SQLRETURN result = copy_out(*connection_string, completed, capacity, completed_size);
  if (result != SQL_SUCCESS) {
    fail(connection, "01004", "the completed connection string was cut to fit");
  }
  return result;
}

SQLRETURN end_tran(SQLSMALLINT type, SQLHANDLE handle, SQLSMALLINT completion);

SQLRETURN set_connect_attr(const SetAttribute &inner, SQLHDBC handle, SQLINTEGER attribute,
                           SQLPOINTER value, SQLINTEGER size);
// `caller` is the address that the entry point returns to.
SQLRETURN get_connect_attr(const void *caller, const GetAttribute &inner, SQLHDBC handle,
                           SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER capacity,
                           SQLINTEGER *size);

} // namespace forebay::driver
