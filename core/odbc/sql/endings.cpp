#include "odbc/sql/endings.h"

#include "odbc/sql/tokens.h"

namespace forebay::odbc::sql {
namespace {

bool steers(const Tokens &tokens, size_t at) {
  const size_t rest = at + (tokens.is(at + 1, "work", "transaction") ? 2 : 1);
  return tokens.is(at, "commit", "abort", "xa") ||
         (tokens.is(at, "rollback") && !tokens.is(rest, "to")) ||
         (tokens.is(at, "start", "prepare", "begin") && tokens.is(at + 1, "transaction", "work")) ||
         (tokens.is(at, "begin") && (rest >= tokens.size() || tokens.is(rest, ";")));
}

bool commits_in_passing(const Tokens &tokens, size_t at) {
  const size_t object = at + (tokens.is(at + 1, "or") ? 3 : 1);
  if (tokens.is(at, "create", "drop")) {
    return !tokens.is(object, "temporary");
  }
  return tokens.is(at, "alter", "rename", "truncate", "grant", "revoke", "lock", "flush",
                   "optimize", "repair", "check") ||
         (tokens.is(at, "analyze") && !tokens.is(at + 1, "select", "format")) ||
         (tokens.is(at, "set") && tokens.is(at + 1, "password"));
}

// Also inside a block of code, and after SET STATEMENT's FOR.
bool starts_statement(const Tokens &tokens, size_t at) {
  return at == 0 || tokens.is(at - 1, ";") ||
         (tokens.is(at - 1, "atomic", "then", "else", "for") && !tokens.is(at, "end") &&
          !tokens.is(at + 1, "(") && tokens.is(0, "begin", "set", "if"));
}

// The SQL in "/*!50700 ... */".
std::string_view inside_comment(std::string_view comment) {
  return comment.substr(std::min(comment.find_first_not_of("/*M!0123456789"), comment.size()));
}

} // namespace

bool ends_transaction(std::string_view sql, const Syntax &syntax, bool ddl_commits) {
  const Tokens tokens(sql, syntax);
  bool defines = false; // so an END may close a trigger's or a function's body
  size_t verb = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].kind == TokenKind::executable_comment) {
      // One with a comment inside has no sure reading.
      const std::string_view inside = inside_comment(tokens[at].text);
      if (inside.find("/*") != std::string_view::npos ||
          ends_transaction(inside, syntax, ddl_commits)) {
        return true;
      }
    } else if (starts_statement(tokens, at)) {
      verb = at;
      defines = defines || tokens.is(at, "create");
      if (steers(tokens, at) ||
          (ddl_commits ? commits_in_passing(tokens, at) : tokens.is(at, "end") && !defines)) {
        return true;
      }
    } else if (ddl_commits && tokens.is(verb, "set") && tokens[at].kind != TokenKind::string &&
               ascii::lower(tokens[at].text).ends_with("autocommit")) {
      return true;
    }
  }
  return false;
}

} // namespace forebay::odbc::sql
