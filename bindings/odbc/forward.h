#pragma once

// The ways in which a call is passed on. Each takes the driver manager's function, then the call's
// own arguments.

#include "call.h"

namespace forebay::driver {

// A wide function, with its narrow twin.
template <typename WideFunction, typename NarrowFunction> struct Wide {
  WideFunction *function;
  NarrowFunction *twin;

  template <typename... Arguments> SQLRETURN operator()(Arguments... arguments) const {
    return function(arguments...);
  }
};

template <int32_t kKind, typename Inner, typename... Arguments>
SQLRETURN pass(Inner inner, SQLHANDLE handle, Arguments... arguments) {
  Handle &outer = handle_of(handle);
  return call(outer, kKind, [&] { return inner(outer.inner, arguments...); });
}

// Binds or sets something, by numbers and by pointers that the program keeps valid.
template <typename Inner, typename... Arguments>
SQLRETURN set_up(Inner inner, SQLHANDLE handle, Arguments... arguments) {
  Handle &outer = handle_of(handle);
  const auto step = [inner, &outer, arguments...] { return inner(outer.inner, arguments...); };
  return call(outer, FOREBAY_RAW_LOCAL, [&] {
    const SQLRETURN result = step();
    if (SQL_SUCCEEDED(result) && outer.statement != nullptr && outer.statement->is_repeatable) {
      remember(*outer.statement, step);
    }
    return result;
  });
}

// The same, from something that lasts only for the call.
template <typename Inner, typename... Arguments>
SQLRETURN set_up_once(Inner inner, SQLHANDLE handle, Arguments... arguments) {
  Handle &outer = handle_of(handle);
  return call(outer, FOREBAY_RAW_LOCAL, [&] {
    if (outer.statement != nullptr) {
      pin(*outer.statement);
    }
    return inner(outer.inner, arguments...);
  });
}

// Drivers put off preparing until they are asked about the statement.
inline int32_t kind_to_describe(const Statement *statement, int32_t once_run) {
  if (statement == nullptr || statement->stage == Statement::Stage::fresh) {
    return FOREBAY_RAW_LOCAL;
  }
  return statement->stage == Statement::Stage::prepared ? FOREBAY_RAW_PREPARE : once_run;
}

template <typename Inner, typename... Arguments>
SQLRETURN describe(Inner inner, SQLHANDLE handle, Arguments... arguments) {
  Handle &outer = handle_of(handle);
  return call(outer, kind_to_describe(outer.statement, FOREBAY_RAW_CONTINUE),
              [&] { return inner(outer.inner, arguments...); });
}

// Of a result's columns or rows.
template <typename Inner, typename Number>
SQLRETURN count(Inner inner, SQLHSTMT handle, Number *number) {
  Statement &statement = statement_of(handle);
  if (statement.stage == Statement::Stage::answered && number != nullptr) {
    *number = 0;
    return SQL_SUCCESS;
  }
  return call(statement, kind_to_describe(&statement, FOREBAY_RAW_FETCH),
              [&] { return inner(statement.inner, number); });
}

// Has the driver run a statement, which may do anything if `sql` is empty.
SQLRETURN run(Statement &statement, std::optional<std::string_view> sql, Work work);
// The same, for a call that opens a new cursor.
SQLRETURN start(Statement &statement, std::optional<std::string_view> sql, Work work);

template <typename Inner, typename... Arguments>
SQLRETURN modify_rows(Inner inner, SQLHSTMT handle, Arguments... arguments) {
  Statement &statement = statement_of(handle);
  return run(statement, std::nullopt, [&] { return inner(statement.inner, arguments...); });
}

// Calls `function` with each wide name, and the length that follows it, in UTF-8.
template <typename Function> SQLRETURN with_narrow_names(const Function &function) {
  return function();
}

template <typename Function, typename First, typename... Rest>
SQLRETURN with_narrow_names(const Function &function, First first, Rest... rest) {
  if constexpr (std::is_same_v<First, SQLWCHAR *>) {
    const auto convert = [&](SQLSMALLINT size, auto... others) {
      // Half of a surrogate pair names nothing.
      const std::string name = narrow(text_of(first, size)).value_or("\uFFFD");
      const auto with_name = [&](auto... later) {
        return first != nullptr ? function(odbc_text(name), SQLSMALLINT{SQL_NTS}, later...)
                                : function(nullptr, size, later...);
      };
      return with_narrow_names(with_name, others...);
    };
    return convert(rest...);
  } else {
    return with_narrow_names([&](auto... later) { return function(first, later...); }, rest...);
  }
}

template <typename Inner, typename... Arguments>
SQLRETURN catalog(Inner inner, SQLHSTMT handle, Arguments... arguments) {
  constexpr std::string_view kAnyPlainRead = "SELECT 1";
  Statement &statement = statement_of(handle);
  return start(statement, kAnyPlainRead, [&] {
    if constexpr (requires { inner.twin; }) {
      if (statement.connection->needs_narrow_sql) {
        return with_narrow_names(
            [&](auto... narrowed) { return inner.twin(statement.inner, narrowed...); },
            arguments...);
      }
    }
    return inner(statement.inner, arguments...);
  });
}

// Any connection would give the same answer, so the borrow's first statement is still to come, and
// may yet move to another. pyodbc asks as it connects.
SQLRETURN list_types(Statement &statement, Work work);

template <typename Inner> SQLRETURN type_info(Inner inner, SQLHSTMT handle, SQLSMALLINT type) {
  Statement &statement = statement_of(handle);
  return list_types(statement, [&] { return inner(statement.inner, type); });
}

} // namespace forebay::driver
