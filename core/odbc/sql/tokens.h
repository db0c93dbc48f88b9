#pragma once

#include "odbc/sql/lexer.h"

#include <vector>

namespace forebay::odbc::sql {

// A whole text's tokens, with its parentheses paired.
class Tokens {
public:
  // Reads it both with and without backslash escapes, where a session may have either.
  Tokens(std::string_view sql, const Syntax &syntax);

  // False if the server may see other tokens than these.
  bool sure() const { return sure_; }

  size_t size() const { return tokens_.size(); }

  // An `end` token for any index outside the text, such as 0 less 1.
  const Token &operator[](size_t index) const { return index < size() ? tokens_[index] : kEnd; }

  // True if the token is one of these symbols or keywords. A word after a dot is only a name.
  template <typename... Choices> bool is(size_t index, const Choices &...choices) const {
    const Token &token = (*this)[index];
    return (token.is(choices) || ...) &&
           (token.kind == TokenKind::symbol || !(*this)[index - 1].is("."));
  }

  // The index of the parenthesis that pairs with this one, or size().
  size_t partner(size_t index) const { return partners_[index]; }

  // The index after the parentheses that open at `index`; or `index`, if none do.
  size_t past_group(size_t index) const;

private:
  static constexpr Token kEnd{};

  void pair_parentheses();

  std::vector<Token> tokens_;
  std::vector<size_t> partners_;
  bool sure_ = true;
};

} // namespace forebay::odbc::sql
