#include "odbc/sql/lexer.h"
#include "odbc/vendors/syntax.h"

#include <gtest/gtest.h>

namespace forebay::odbc::sql {
namespace {

using enum TokenKind;
using Split = std::vector<std::pair<TokenKind, std::string_view>>;

Split split(std::string_view sql, const Syntax &syntax, bool backslashes = false) {
  Split tokens;
  Lexer lexer(sql, syntax, backslashes);
  for (Token token = lexer.next(); token.kind != end; token = lexer.next()) {
    tokens.emplace_back(token.kind, token.text);
  }
  return tokens;
}

TEST(Lexer, GivesEachKindOfToken) {
  EXPECT_EQ(split("a \"b\"/* c */'d' 1.5e3 ?::$x$y$x$ $2 -- e", postgresql_syntax()),
            (Split{{word, "a"},
                   {quoted_name, "\"b\""},
                   {string, "'d'"},
                   {number, "1.5e3"},
                   {parameter, "?"},
                   {symbol, "::"},
                   {string, "$x$y$x$"},
                   {parameter, "$2"}}));
  EXPECT_EQ(split("@@a /*! b */ 'c d", mariadb_syntax()),
            (Split{{variable, "@@a"}, {executable_comment, "/*! b */"}, {doubtful, "'c d"}}));
}

TEST(Lexer, BackslashesFollowTheSessionWhereTheyCan) {
  constexpr std::string_view kText = R"('a\' 'b')";
  const Split two = {{string, R"('a\')"}, {string, "'b'"}};
  EXPECT_EQ(split(kText, mariadb_syntax()), two);
  EXPECT_EQ(split(kText, sqlite_syntax(), true), two);
  EXPECT_EQ(split(kText, mariadb_syntax(), true),
            (Split{{string, R"('a\' ')"}, {word, "b"}, {doubtful, "'"}}));
}

TEST(Lexer, NamesThatAServerTakesForOneHaveOneForm) {
  EXPECT_EQ(name_of({quoted_name, "`My``Table`"}), "my`table");
  EXPECT_EQ(normalise("Été"), normalise("éTÉ"));
  EXPECT_NE(normalise("été"), normalise("ete"));
  const std::string stem(62, 'a');
  EXPECT_EQ(normalise(stem + "bcd"), normalise(stem + "b"));
  EXPECT_EQ(normalise(stem + "é"), normalise(stem));
}

} // namespace
} // namespace forebay::odbc::sql
