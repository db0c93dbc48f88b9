#include "odbc/sql/tokens.h"

#include <algorithm>

namespace forebay::odbc::sql {
namespace {

struct Reading {
  std::vector<Token> tokens;
  bool refused = false; // its first statement has a syntax error, so nothing would run
};

Reading read(std::string_view sql, const Syntax &syntax, bool backslashes) {
  Reading reading;
  reading.tokens.reserve(sql.size() / 4 + 1);
  Lexer lexer(sql, syntax, backslashes);
  bool in_first_statement = true;
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    reading.tokens.push_back(token);
    in_first_statement =
        in_first_statement && !token.is(";") && token.kind != TokenKind::executable_comment;
  }
  reading.refused = lexer.met_error() && in_first_statement;
  return reading;
}

bool same_place(const Token &a, const Token &b) {
  return a.kind == b.kind && a.text.data() == b.text.data() && a.text.size() == b.text.size();
}

bool hides_something(const Token &token) {
  return token.kind == TokenKind::doubtful || token.kind == TokenKind::executable_comment;
}

} // namespace

Tokens::Tokens(std::string_view sql, const Syntax &syntax) {
  Reading reading = read(sql, syntax, false);
  if (syntax.backslash_escapes && sql.find('\\') != std::string_view::npos) {
    Reading escaped = read(sql, syntax, true);
    if (reading.refused) {
      reading = std::move(escaped);
    } else if (!escaped.refused) {
      sure_ = std::ranges::equal(reading.tokens, escaped.tokens, same_place);
    }
  }
  tokens_ = std::move(reading.tokens);
  // A driver may take a NUL for the end.
  sure_ = sure_ && sql.find('\0') == std::string_view::npos &&
          std::ranges::none_of(tokens_, hides_something);
  pair_parentheses();
}

void Tokens::pair_parentheses() {
  partners_.assign(size(), size());
  std::vector<size_t> open;
  for (size_t index = 0; index < size(); ++index) {
    if (tokens_[index].is("(")) {
      open.push_back(index);
    } else if (tokens_[index].is(")") && !open.empty()) {
      partners_[index] = open.back();
      partners_[open.back()] = index;
      open.pop_back();
    }
  }
}

size_t Tokens::past_group(size_t index) const {
  return is(index, "(") ? partner(index) + 1 : index;
}

} // namespace forebay::odbc::sql
