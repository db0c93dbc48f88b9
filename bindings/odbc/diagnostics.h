#pragma once

// A handle's records are the real driver's, unless it has one of our own.

#include "call.h"

namespace forebay::driver {

// `number` counts from 1.
std::optional<Record> record_of(Handle &handle, SQLSMALLINT number);

template <typename Char>
SQLRETURN get_diag_rec(SQLSMALLINT, SQLHANDLE handle, SQLSMALLINT number, Char *sqlstate,
                       SQLINTEGER *native, Char *message, SQLSMALLINT capacity, SQLSMALLINT *size) {
  const std::optional<Record> record = record_of(handle_of(handle), number);
  if (!record) {
    return SQL_NO_DATA;
  }
  copy_out(record->sqlstate, sqlstate, SQL_SQLSTATE_SIZE + 1, nullptr);
  if (native != nullptr) {
    *native = record->native;
  }
  return copy_out(record->message, message, capacity, size);
}

// Defined for SQLCHAR and SQLWCHAR.
template <typename Char>
SQLRETURN get_diag_field(SQLSMALLINT type, SQLHANDLE handle, SQLSMALLINT number, SQLSMALLINT field,
                         SQLPOINTER value, SQLSMALLINT capacity, SQLSMALLINT *size);

} // namespace forebay::driver
