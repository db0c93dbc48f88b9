#include "odbc/link/info.h"

#include "odbc/link/block_builder.h"
#include "odbc/link/driver_manager.h"
#include "pool/text.h"

#include <algorithm>
#include <array>

namespace forebay::odbc {
namespace {

// ODBC's other types are numbers of 16 or 32 bits.
constexpr std::array kTexts{SQL_CATALOG_NAME_SEPARATOR,
                            SQL_CATALOG_TERM,
                            SQL_COLLATION_SEQ,
                            SQL_DATABASE_NAME,
                            SQL_DATA_SOURCE_NAME,
                            SQL_DBMS_NAME,
                            SQL_DBMS_VER,
                            SQL_DM_VER,
                            SQL_DRIVER_NAME,
                            SQL_DRIVER_ODBC_VER,
                            SQL_DRIVER_VER,
                            SQL_IDENTIFIER_QUOTE_CHAR,
                            SQL_KEYWORDS,
                            SQL_ODBC_VER,
                            SQL_PROCEDURE_TERM,
                            SQL_SCHEMA_TERM,
                            SQL_SEARCH_PATTERN_ESCAPE,
                            SQL_SERVER_NAME,
                            SQL_SPECIAL_CHARACTERS,
                            SQL_TABLE_TERM,
                            SQL_USER_NAME,
                            SQL_XOPEN_CLI_YEAR};
constexpr std::array kYesOrNo{SQL_ACCESSIBLE_PROCEDURES,
                              SQL_ACCESSIBLE_TABLES,
                              SQL_CATALOG_NAME,
                              SQL_COLUMN_ALIAS,
                              SQL_DATA_SOURCE_READ_ONLY,
                              SQL_DESCRIBE_PARAMETER,
                              SQL_EXPRESSIONS_IN_ORDERBY,
                              SQL_INTEGRITY,
                              SQL_LIKE_ESCAPE_CLAUSE,
                              SQL_MAX_ROW_SIZE_INCLUDES_LONG,
                              SQL_MULTIPLE_ACTIVE_TXN,
                              SQL_MULT_RESULT_SETS,
                              SQL_NEED_LONG_DATA_LEN,
                              SQL_ORDER_BY_COLUMNS_IN_SELECT,
                              SQL_OUTER_JOINS,
                              SQL_PROCEDURES,
                              SQL_ROW_UPDATES};
constexpr std::array kHandles{SQL_DRIVER_HDBC, SQL_DRIVER_HDESC, SQL_DRIVER_HENV, SQL_DRIVER_HLIB,
                              SQL_DRIVER_HSTMT};

// A driver's own types lie between and after ODBC's, and only it knows what they hold.
bool is_standard(int32_t type) {
  constexpr int32_t kLastOfXopen = 10025;
  return (type >= 0 && type <= SQL_CONVERT_GUID) ||
         (type >= SQL_XOPEN_CLI_YEAR && type <= kLastOfXopen);
}

} // namespace

std::unique_ptr<Block> read_info(Link &link, int32_t type) {
  const auto is_among = [&](const auto &types) { return std::ranges::count(types, type) != 0; };
  if (!is_standard(type) || is_among(kHandles))
    throw Error(FOREBAY_INVALID_ARGUMENT,
                text("{} is not one of ODBC's information types that give text or a number", type),
                "HY096");
  BlockBuilder builder;
  if (is_among(kTexts))
    builder.add_data(FOREBAY_TEXT, link.info_text(type));
  else if (is_among(kYesOrNo))
    builder.add_integer(FOREBAY_BOOLEAN, link.info_text(type) == "Y" ? 1 : 0);
  else
    builder.add_integer(FOREBAY_INTEGER, link.info_number(type));
  return builder.finish(shape_named({"value"}, FOREBAY_NULL), -1);
}

} // namespace forebay::odbc
