#include "odbc/sql/classifier.h"
#include "odbc/sql/lexer.h"
#include "odbc/vendors/syntax.h"
#include "property.h"

#include <algorithm>
#include <array>

using namespace forebay::odbc;
using namespace forebay::odbc::sql;

namespace {

// The tokens alone, with a space between each two.
std::string respaced(std::string_view sql, const Syntax &syntax) {
  std::string result;
  const char *passed = sql.data();
  Lexer lexer(sql, syntax);
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    require(!token.text.empty() && token.text.data() >= passed, "tokens move forward");
    passed = token.text.data() + token.text.size();
    require(passed <= sql.data() + sql.size(), "tokens lie inside the text");
    result.append(token.text) += ' ';
  }
  return result;
}

void check(const std::string &sql, const Syntax &syntax) {
  const Classification found = classify(sql, syntax);
  const std::string tokens = respaced(sql, syntax);
  require(std::ranges::includes(found.names, found.functions), "functions are among the names");
  require(!classify(sql + "\n;SET a = 1", syntax).plain, "a second statement is never plain");
  require(!classify(sql + "\n+ mine(1)", syntax).plain, "an unknown function is never plain");
  if (!found.plain) {
    return;
  }
  require(found.kind == Kind::read || found.kind == Kind::write, "plain is a read or a write");
  require(found.inert && !found.may_change_schema, "plain leaves the session and schema alone");
  require(!classify(sql + "\nINTO t INTO u", syntax).plain, "a stray INTO is never plain");
  if (sql.find('\\') == std::string::npos) {
    const Classification again = classify(tokens, syntax);
    require(again.plain && again.kind == found.kind && again.names == found.names,
            "spaces and comments change nothing");
  }
}

} // namespace

// The first byte picks the database, and whether the text starts as a SELECT.
void check_properties(std::string_view input) {
  if (!input.empty()) {
    const std::array syntaxes = {postgresql_syntax, mariadb_syntax, sqlite_syntax, generic_syntax};
    const size_t pick = static_cast<unsigned char>(input[0]);
    check((pick % 2 == 0 ? "SELECT " : "") + std::string(input.substr(1)),
          syntaxes[pick / 2 % syntaxes.size()]());
  }
}
