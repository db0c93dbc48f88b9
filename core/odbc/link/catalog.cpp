#include "odbc/link/catalog.h"

#include "odbc/link/input.h"
#include "odbc/link/row_reader.h"
#include "pool/text.h"

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <utility>

namespace forebay::odbc {
namespace {

// MariaDB's driver escapes a call's names into a query of fixed size, and cuts what does not fit.
constexpr size_t kRoomForNames = 400;

size_t escaped_size(std::string_view name) {
  const auto is_escaped = [](char sign) {
    return std::string_view("'\"\\\n\r\x1a").find(sign) != std::string_view::npos;
  };
  return name.size() > kRoomForNames ? name.size()
                                     : name.size() + std::ranges::count_if(name, is_escaped);
}

// Hands out a call's arguments as ODBC takes them, where a name is a pointer and then a length.
class ArgumentReader {
public:
  explicit ArgumentReader(Parameters values) : values_(values), names_(values.size()) {}

  template <typename Wanted> Wanted next() {
    if constexpr (std::is_pointer_v<Wanted>) {
      return next_name();
    } else {
      return static_cast<Wanted>(length_ ? *std::exchange(length_, std::nullopt) : next_number());
    }
  }

  void finish() const {
    if (taken_ != values_.size())
      refuse(text("this catalog function takes {} arguments, not {}", taken_, values_.size()));
  }

private:
  [[noreturn]] static void refuse(std::string message) {
    throw Error(FOREBAY_INVALID_ARGUMENT, std::move(message), "HY009");
  }

  const forebay_value &take() {
    if (taken_ == values_.size())
      refuse(text("this catalog function takes more than {} arguments", taken_));
    return values_[taken_++];
  }

  SQLCHAR *next_name() {
    const forebay_value &value = take();
    length_ = value.type == FOREBAY_NULL ? 0 : SQL_NTS;
    if (value.type == FOREBAY_NULL)
      return nullptr;
    if (value.type != FOREBAY_TEXT || (value.data == nullptr && value.size != 0))
      refuse(text("catalog argument {} must be a name, or null", taken_));
    const std::string_view name = data_of(value);
    used_room_ += escaped_size(name);
    if (used_room_ > kRoomForNames)
      refuse(text("a catalog call's names may have {} bytes in all, with each quote or backslash "
                  "counted twice",
                  kRoomForNames));
    if (!is_utf8(name) || name.find('\0') != std::string_view::npos)
      refuse(text("catalog argument {} must be a name in UTF-8, with no NUL", taken_));
    return odbc_text(names_[taken_ - 1] = name);
  }

  int64_t next_number() {
    const forebay_value &value = take();
    if (value.type != FOREBAY_INTEGER || !std::in_range<SQLSMALLINT>(value.integer))
      refuse(text("catalog argument {} must be a 16-bit integer", taken_));
    return value.integer;
  }

  Parameters values_;
  std::vector<std::string> names_; // each with its NUL
  size_t taken_ = 0;
  size_t used_room_ = 0;
  std::optional<int64_t> length_; // of the name just read
};

// The function's own signature says what its arguments are.
template <typename... Arguments>
void call(SQLRETURN (*function)(SQLHSTMT, Arguments...), StatementHandle &handle,
          Parameters values) {
  ArgumentReader reader(values);
  const std::tuple<SQLHSTMT, Arguments...> arguments{handle.get(), reader.next<Arguments>()...};
  reader.finish();
  handle.execute_call([&] { return std::apply(function, arguments); });
}

template <typename Signature>
void call_named(const char *name, StatementHandle &handle, Parameters values) {
  Signature *const function = handle.odbc.library[name];
  call(function, handle, values);
}

struct Function {
  int32_t number;
  const char *name;
  void (*call)(const char *name, StatementHandle &handle, Parameters values);
};

constexpr std::array<Function, 11> kFunctions{{
    {SQL_API_SQLCOLUMNPRIVILEGES, "SQLColumnPrivileges", call_named<decltype(SQLColumnPrivileges)>},
    {SQL_API_SQLCOLUMNS, "SQLColumns", call_named<decltype(SQLColumns)>},
    {SQL_API_SQLFOREIGNKEYS, "SQLForeignKeys", call_named<decltype(SQLForeignKeys)>},
    {SQL_API_SQLGETTYPEINFO, "SQLGetTypeInfo", call_named<decltype(SQLGetTypeInfo)>},
    {SQL_API_SQLPRIMARYKEYS, "SQLPrimaryKeys", call_named<decltype(SQLPrimaryKeys)>},
    {SQL_API_SQLPROCEDURECOLUMNS, "SQLProcedureColumns", call_named<decltype(SQLProcedureColumns)>},
    {SQL_API_SQLPROCEDURES, "SQLProcedures", call_named<decltype(SQLProcedures)>},
    {SQL_API_SQLSPECIALCOLUMNS, "SQLSpecialColumns", call_named<decltype(SQLSpecialColumns)>},
    {SQL_API_SQLSTATISTICS, "SQLStatistics", call_named<decltype(SQLStatistics)>},
    {SQL_API_SQLTABLEPRIVILEGES, "SQLTablePrivileges", call_named<decltype(SQLTablePrivileges)>},
    {SQL_API_SQLTABLES, "SQLTables", call_named<decltype(SQLTables)>},
}};

} // namespace

std::unique_ptr<Block> read_catalog(StatementHandle &handle, int32_t function,
                                    Parameters arguments) {
  const auto *found = std::ranges::find(kFunctions, function, &Function::number);
  if (found == kFunctions.end())
    throw Error(FOREBAY_INVALID_ARGUMENT,
                text("{} is not the SQL_API_ number of a catalog function", function));
  found->call(found->name, handle, arguments);
  handle.refuse_if_spoiled();

  // Drivers make these rows up, and support less on them than on a query's.
  static constexpr Dialect kPlain{};
  RowReader reader(kPlain);
  Layout layout;
  layout.refresh(handle, kPlain);
  Blocks blocks = reader.read_all(handle, layout, -1);
  return join_blocks(blocks);
}

} // namespace forebay::odbc
