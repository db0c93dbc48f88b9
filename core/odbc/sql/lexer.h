#pragma once

#include "odbc/sql/syntax.h"
#include "pool/ascii.h"

#include <cstddef>
#include <string>
#include <string_view>

namespace forebay::odbc::sql {

enum class TokenKind {
  end,
  word,        // a keyword or a bare name
  quoted_name, // "a", `a` or [a]
  string,
  number,
  parameter,          // ?, and the database's own forms
  variable,           // @a or @@a
  executable_comment, // the whole comment
  symbol,             // one character, or "::"
  doubtful            // never closed, or with no one sure reading; so is all that follows it
};

struct Token {
  TokenKind kind = TokenKind::end;
  std::string_view text; // a part of the SQL, quotes included

  // True for this symbol, or this bare word in any letter case. `lower` is in lower case.
  bool is(std::string_view lower) const {
    return text.size() == lower.size() && (kind == TokenKind::word || kind == TokenKind::symbol) &&
           ascii::same_but_for_case(text, lower);
  }
  bool is_name() const { return kind == TokenKind::word || kind == TokenKind::quoted_name; }
};

// Splits SQL into tokens, skipping spaces and comments. Linear in time; never throws or allocates.
class Lexer {
public:
  // `backslashes` is the session's setting, and counts only with Syntax::backslash_escapes.
  Lexer(std::string_view sql, const Syntax &syntax, bool backslashes = false)
      : sql_(sql), syntax_(&syntax), backslashes_(backslashes && syntax.backslash_escapes) {}

  Token next();

  // True after a doubtful token that is sure to be a syntax error, such as a quote left open.
  bool met_error() const { return met_error_; }

private:
  char peek(size_t ahead = 0) const;
  bool skip(std::string_view prefix);
  bool at_line_comment() const;
  TokenKind scan();
  TokenKind error();
  void skip_while(bool (*wanted)(char));
  TokenKind scan_line_comment();
  TokenKind scan_block_comment();
  TokenKind scan_quote();
  TokenKind scan_sign();
  TokenKind scan_quoted(TokenKind kind, char close, bool backslashes);
  TokenKind scan_escape_string();
  TokenKind scan_dollar();
  TokenKind scan_number();
  TokenKind scan_word();

  std::string_view sql_;
  const Syntax *syntax_;
  bool backslashes_;
  bool met_error_ = false;
  size_t at_ = 0;
};

// The form in which names are compared: ASCII letters in lower case, each run of other than ASCII
// as one "?", and at most 63 bytes. Names that a server takes for the same have the same form; so
// do a few that it does not, which errs on the safe side. Give it the catalogue's names too.
std::string normalise(std::string_view name);

// The same for a word or a quoted token, less its quotes.
std::string name_of(const Token &token);

} // namespace forebay::odbc::sql
