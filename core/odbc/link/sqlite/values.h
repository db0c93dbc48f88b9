#pragma once

#include "odbc/link/block_builder.h"
#include "odbc/link/sqlite/capture.h"

// SQLite stores only integers, doubles, text and blobs. Booleans go in as integers, decimals as
// numbers, and dates and times as ISO text; a column's declared type brings them back.
namespace forebay::odbc::sqlite {

// Why SQLite would change this value, or null.
const char *refusal(const forebay_value &value);

// Text and bytes are not copied. Gives SQLite's result code.
int bind(const Native &native, sqlite3_stmt *statement, int number, const forebay_value &value);

// Null if the statement has no columns.
std::shared_ptr<const Shape> describe(const Native &native, sqlite3_stmt *statement);

void add_row(const Native &native, sqlite3_stmt *statement, const Shape &shape,
             BlockBuilder &builder);

} // namespace forebay::odbc::sqlite
