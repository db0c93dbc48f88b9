#include "odbc/batch/write.h"

#include "odbc/sql/tokens.h"

namespace forebay::odbc {
namespace {

using sql::Token;
using sql::TokenKind;

class Parser {
public:
  Parser(std::string_view sql, const sql::Syntax &syntax) : sql_(sql), tokens_(sql, syntax) {}

  bool read(Write &write) {
    if (tokens_.sure() && take("update")) {
      write.form = Write::Form::update;
      return read_table(write) && take("set");
    }
    if (!tokens_.sure() || !take("insert") || !take("into") || !read_table(write) ||
        !read_names(write.columns) || !take("values") || !next().is("(")) {
      return false;
    }
    const char *row = next().text.data();
    if (!read_row(write)) {
      return false;
    }
    const char *tail = tokens_[at_ - 1].text.data() + 1;
    write.head.assign(sql_.data(), row);
    write.row.assign(row, tail);
    write.tail.assign(tail, sql_.data() + sql_.size());

    if (next().is("on") && tokens_[at_ + 1].is("duplicate")) {
      write.form = Write::Form::upsert;
      return write.tail.find('?') == std::string::npos;
    }
    std::vector<std::string> keys;
    if (take("on") && !(take("conflict") && read_names(keys) && take("do") && take("nothing"))) {
      return false;
    }
    take(";");
    return next().kind == TokenKind::end;
  }

private:
  const Token &next() const { return tokens_[at_]; }

  bool take_if(bool wanted) {
    at_ += wanted ? 1 : 0;
    return wanted;
  }
  bool take(std::string_view word) { return take_if(next().is(word)); }

  bool read_table(Write &write) {
    do {
      const Token &name = next();
      if (!take_if(name.is_name()) || name.text.find_first_of("'\\&") != std::string_view::npos) {
        return false;
      }
      write.qualified_table.append(write.table.empty() ? "" : ".").append(name.text);
      write.table.emplace_back(name.text);
    } while (take("."));
    return true;
  }

  // The list may be absent.
  bool read_names(std::vector<std::string> &names) {
    if (!take("(")) {
      return true;
    }
    do {
      if (!take_if(next().is_name())) {
        return false;
      }
      names.push_back(sql::name_of(tokens_[at_ - 1]));
    } while (take(","));
    return take(")");
  }

  bool take_constant() {
    if (take("-")) {
      return take_if(next().kind == TokenKind::number);
    }
    return take_if(next().kind == TokenKind::number || next().kind == TokenKind::string ||
                   tokens_.is(at_, "null", "true", "false", "default"));
  }

  bool read_row(Write &write) {
    take("(");
    size_t place = 0;
    do {
      if (take_if(next().kind == TokenKind::parameter && next().text == "?")) {
        write.marked.push_back(place);
      } else if (!take_constant()) {
        return false;
      }
      ++place;
    } while (take(","));
    return take(")");
  }

  std::string_view sql_;
  sql::Tokens tokens_;
  size_t at_ = 0;
};

} // namespace

std::optional<Write> Write::parse(std::string_view sql, const sql::Syntax &syntax) {
  Write write;
  if (!Parser(sql, syntax).read(write)) {
    return std::nullopt;
  }
  return write;
}

std::string Write::with_rows(size_t count) const {
  std::string sql = head + row;
  for (size_t written = 1; written < count; ++written) {
    sql.append(",").append(row);
  }
  return sql + tail;
}

} // namespace forebay::odbc
