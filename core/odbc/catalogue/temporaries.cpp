#include "odbc/catalogue/temporaries.h"

#include "odbc/sql/lexer.h"

namespace forebay::odbc {

std::vector<Temporary> temporaries_in(std::string_view statement, const sql::Syntax &syntax) {
  std::vector<Temporary> found;
  sql::Lexer lexer(statement, syntax);
  bool awaits_name = false;
  bool is_view = false;
  for (sql::Token token = lexer.next(); token.kind != sql::TokenKind::end; token = lexer.next()) {
    if (token.is("table") || token.is("view")) {
      is_view = token.is("view");
    } else if (!awaits_name) {
      awaits_name = token.is("temp") || token.is("temporary") || token.is("pg_temp");
    } else if (token.is_name() && !token.is("if") && !token.is("not") && !token.is("exists") &&
               !token.is("recursive")) {
      // Of a qualified name, the last part counts.
      sql::Lexer ahead = lexer;
      awaits_name = ahead.next().is(".");
      if (!awaits_name) {
        found.push_back({sql::name_of(token), is_view});
      }
    }
  }
  return found;
}

} // namespace forebay::odbc
