#include "odbc/sql/lexer.h"

namespace forebay::odbc::sql {
namespace {

// What the scanners give for a space or comment.
constexpr TokenKind kSkipped = TokenKind::end;

// PostgreSQL cuts longer names short.
constexpr size_t kLongestName = 63;

bool starts_word(char c) { return ascii::is_letter(c) || c == '_' || ascii::is_wide(c); }
bool continues_tag(char c) { return starts_word(c) || ascii::is_digit(c); }
bool continues_word(char c) { return continues_tag(c) || c == '$'; }
bool is_hex(char c) {
  return ascii::is_digit(c) || (ascii::lower(c) >= 'a' && ascii::lower(c) <= 'f');
}
bool is_among(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

} // namespace

Token Lexer::next() {
  while (at_ < sql_.size()) {
    const size_t start = at_;
    const TokenKind kind = scan();
    if (kind == TokenKind::doubtful) {
      at_ = sql_.size();
    }
    if (kind != kSkipped) {
      return {kind, sql_.substr(start, at_ - start)};
    }
  }
  return {TokenKind::end, sql_.substr(sql_.size())};
}

char Lexer::peek(size_t ahead) const {
  return at_ + ahead < sql_.size() ? sql_[at_ + ahead] : '\0';
}

bool Lexer::skip(std::string_view prefix) {
  const bool found = sql_.substr(at_).starts_with(prefix);
  at_ += found ? prefix.size() : 0;
  return found;
}

void Lexer::skip_while(bool (*wanted)(char)) {
  while (at_ < sql_.size() && wanted(sql_[at_])) {
    ++at_;
  }
}

TokenKind Lexer::error() {
  met_error_ = !syntax_->uncertain;
  return TokenKind::doubtful;
}

bool Lexer::at_line_comment() const {
  if (peek() == '#') {
    return syntax_->hash_comments;
  }
  return peek() == '-' && peek(1) == '-' &&
         (!syntax_->dashes_need_space || peek(2) == ' ' || ascii::is_control(peek(2)));
}

TokenKind Lexer::scan() {
  const char first = peek();
  if (ascii::is_space(first)) {
    skip_while(ascii::is_space);
    return kSkipped;
  }
  if (starts_word(first)) {
    return scan_word();
  }
  if (ascii::is_digit(first)) {
    return scan_number();
  }
  if (at_line_comment()) {
    return scan_line_comment();
  }
  if (skip("/*")) {
    return scan_block_comment();
  }
  if (is_among(first, "'\"") || (first == '`' && syntax_->backticks) ||
      (first == '[' && syntax_->brackets)) {
    return scan_quote();
  }
  return scan_sign();
}

TokenKind Lexer::scan_line_comment() {
  const size_t start = at_;
  at_ =
      std::min(sql_.find_first_of(syntax_->return_ends_comment ? "\r\n" : "\n", at_), sql_.size());
  const std::string_view comment = ascii::trim(sql_.substr(start, at_ - start));
  const bool read_alike =
      (comment.size() <= 2 || ascii::is_space(comment[2])) && !is_among('\r', comment);
  return read_alike || !syntax_->uncertain ? kSkipped : TokenKind::doubtful;
}

TokenKind Lexer::scan_block_comment() {
  const bool executable = syntax_->executable_comments && (skip("!") || skip("M!"));
  for (size_t depth = 1; at_ < sql_.size();) {
    if (skip("*/")) {
      if (--depth == 0) {
        return executable ? TokenKind::executable_comment : kSkipped;
      }
    } else if ((syntax_->nested_comments || syntax_->uncertain) && skip("/*")) {
      if (syntax_->uncertain) {
        break;
      }
      ++depth;
    } else {
      ++at_;
    }
  }
  return TokenKind::doubtful; // no error: SQLite lets the text end inside a comment
}

TokenKind Lexer::scan_quote() {
  const size_t start = at_;
  const char open = sql_[at_++];
  if (open == '\'') {
    return scan_quoted(TokenKind::string, open, backslashes_);
  }
  const TokenKind kind = scan_quoted(TokenKind::quoted_name, open == '[' ? ']' : open, false);
  const size_t end = at_;
  if (open == '"' && backslashes_ && syntax_->double_quoted_strings) {
    // A second setting makes it a string, with escapes, or a name, with none.
    at_ = start + 1;
    const bool alike = scan_quoted(TokenKind::quoted_name, open, true) == kind && at_ == end;
    met_error_ = met_error_ && alike;
    return alike ? kind : TokenKind::doubtful;
  }
  if (open != '"' && syntax_->uncertain) {
    // Where these are no quotes, what they hold is code.
    at_ = start + 1;
    skip_while([](char c) { return continues_tag(c) || c == ' '; });
    return ++at_ == end ? kind : TokenKind::doubtful;
  }
  return kind;
}

TokenKind Lexer::scan_quoted(TokenKind kind, char close, bool backslashes) {
  while (at_ < sql_.size()) {
    const char c = sql_[at_++];
    if (c == close && peek() != close) {
      return kind;
    }
    if (c == close || (c == '\\' && backslashes)) {
      at_ = std::min(at_ + 1, sql_.size());
    }
  }
  return error();
}

// A string on a later line continues this one, and has escapes too.
TokenKind Lexer::scan_escape_string() {
  size_t end = at_;
  while (skip("'")) {
    if (scan_quoted(TokenKind::string, '\'', true) == TokenKind::doubtful) {
      return TokenKind::doubtful;
    }
    end = at_;
    for (skip_while(ascii::is_space); at_line_comment(); skip_while(ascii::is_space)) {
      scan_line_comment();
    }
  }
  at_ = end;
  return TokenKind::string;
}

TokenKind Lexer::scan_sign() {
  const char sign = peek();
  if (syntax_->named_parameters && is_among(sign, ":@$#")) {
    ++at_;
    skip_while(continues_word);
    // Tcl's forms, $a(...) and $a::b, may hold quotes that quote nothing.
    return is_among(peek(), "(:") ? TokenKind::doubtful : TokenKind::parameter;
  }
  if (syntax_->uncertain && (is_among(sign, "$#") || skip("//"))) {
    return TokenKind::doubtful;
  }
  if (sign == '$') {
    return syntax_->dollar_quotes ? scan_dollar() : scan_word();
  }
  if (sign == '\\') {
    return peek(1) == 'N' ? TokenKind::doubtful : error(); // \N is MariaDB's NULL
  }
  if (skip("?")) {
    skip_while(ascii::is_digit);
    return TokenKind::parameter;
  }
  if (syntax_->at_variables && skip("@")) {
    skip("@");
    skip_while(continues_word);
    return TokenKind::variable;
  }
  if (skip("::")) {
    return TokenKind::symbol;
  }
  ++at_;
  return is_among(sign, syntax_->doubtful_signs) ? TokenKind::doubtful : TokenKind::symbol;
}

TokenKind Lexer::scan_dollar() {
  const size_t start = at_++;
  if (ascii::is_digit(peek())) {
    skip_while(ascii::is_digit);
    return TokenKind::parameter;
  }
  skip_while(continues_tag);
  if (!skip("$")) {
    return error();
  }
  // Linear, as a tag has no "$" inside it: each try ends by the next one.
  const std::string_view tag = sql_.substr(start, at_ - start);
  const size_t close = sql_.find(tag, at_);
  if (close == std::string_view::npos) {
    return error();
  }
  at_ = close + tag.size();
  return TokenKind::string;
}

TokenKind Lexer::scan_number() {
  if (skip("0x") || skip("0X") || skip("0b")) {
    skip_while(is_hex);
  } else {
    skip_while(ascii::is_digit);
    if (skip(".")) {
      skip_while(ascii::is_digit);
    }
    const size_t sign = is_among(peek(1), "+-") ? 1 : 0;
    if (ascii::lower(peek()) == 'e' && ascii::is_digit(peek(1 + sign))) {
      at_ += 1 + sign;
      skip_while(ascii::is_digit);
    }
  }
  // "1into" is a name, two tokens or an error, by database and version.
  return continues_word(peek()) ? TokenKind::doubtful : TokenKind::number;
}

TokenKind Lexer::scan_word() {
  const size_t start = at_;
  skip_while(continues_word);
  const Token word{TokenKind::word, sql_.substr(start, at_ - start)};
  if (syntax_->uncertain && peek() == '\'' && (word.is("e") || word.is("q") || word.is("nq"))) {
    return TokenKind::doubtful;
  }
  if (syntax_->escape_strings && word.is("e") && peek() == '\'') {
    return scan_escape_string();
  }
  if (syntax_->escape_strings && word.is("u") && skip("&'")) {
    return scan_quoted(TokenKind::string, '\'', false);
  }
  if (syntax_->escape_strings && word.is("u") && skip("&\"")) {
    return TokenKind::doubtful; // its escapes can spell any name
  }
  return TokenKind::word;
}

std::string normalise(std::string_view name) {
  std::string form;
  bool in_run = false;
  // Cut first, as the server does. It keeps only whole characters, so a last run may be missing
  // there.
  for (const char c : name.substr(0, kLongestName)) {
    if (!ascii::is_wide(c)) {
      form += ascii::lower(c);
    } else if (!in_run) {
      form += '?';
    }
    in_run = ascii::is_wide(c);
  }
  constexpr size_t kLongestCharacter = 4;
  if (in_run && name.size() > kLongestName - kLongestCharacter) {
    form.pop_back();
  }
  return form;
}

std::string name_of(const Token &token) {
  if (token.kind != TokenKind::quoted_name && token.kind != TokenKind::string) {
    return normalise(token.text);
  }
  const char close = token.text.back();
  std::string name;
  for (size_t i = 1; i + 1 < token.text.size() && name.size() <= kLongestName; ++i) {
    name += token.text[i];
    i += token.text[i] == close ? 1 : 0;
  }
  return normalise(name);
}

} // namespace forebay::odbc::sql
