#include "odbc/session/verdict.h"

#include "odbc/sql/endings.h"
#include "odbc/sql/lexer.h"
#include "pool/ascii.h"

#include <algorithm>

namespace forebay::odbc {
namespace {

using sql::Kind;

// A table or column may have such a name too, so it counts only as a call, as a variable, or in a
// SHOW or GET.
bool asks_in_hindsight(std::string_view text, const Vendor::Traits &traits) {
  sql::Lexer lexer(text, traits.syntax);
  sql::Token token = lexer.next();
  const bool is_report = token.is("show") || token.is("get");
  for (sql::Token next; token.kind != sql::TokenKind::end; token = next) {
    next = lexer.next();
    if (is_report || token.kind == sql::TokenKind::variable || next.is("(")) {
      token.text.remove_prefix(token.text.find_last_of("@.") + 1);
      if (std::any_of(traits.hindsight.begin(), traits.hindsight.end(),
                      [&](auto word) { return ascii::same_but_for_case(token.text, word); })) {
        return true;
      }
    }
  }
  return false;
}

bool creates_temporary(std::string_view text, const sql::Syntax &syntax) {
  sql::Lexer lexer(text, syntax);
  const bool creates = lexer.next().is("create");
  const sql::Token second = lexer.next();
  return creates && (second.is("temp") || second.is("temporary"));
}

bool is_harmless_setting(std::string_view text, const sql::Syntax &syntax) {
  if (const sql::Token verb = sql::Lexer(text, syntax).next(); !verb.is("set") && !verb.is("use")) {
    return false;
  }
  // The whole text is searched, since a comment may be executable.
  const std::string lower = ascii::lower(text);
  const auto has = [&](std::string_view part) { return lower.find(part) != std::string::npos; };
  return !has(";") && !has("exec") && !has("autocommit") && !has("password") && !has("role") &&
         !has("statement");
}

} // namespace

Verdict::Verdict(std::string_view sql, const Vendor &vendor)
    : text_(sql::classify(sql, vendor.traits.syntax)),
      ids_stay_(vendor.traits.insert_ids == InsertIds::unknown) {
  kind = text_.kind;
  only_reads = kind == Kind::read && text_.inert && !text_.may_change_schema;
  const bool is_free_form = kind == Kind::ddl || kind == Kind::other;
  only_marks_transaction = !is_free_form && kind != Kind::read && kind != Kind::write;
  may_commit = vendor.traits.ddl_commits
                   ? is_free_form || kind == Kind::begin
                   : kind == Kind::other && mentions({"commit", "end", "prepare"});
  may_steer = kind == Kind::other && (may_commit || text_.may_change_schema ||
                                      mentions({"begin", "start", "rollback", "abort"}));
  only_sets = kind == Kind::other && !mentions({"commit"}) &&
              is_harmless_setting(sql, vendor.traits.syntax);
  ends_transaction =
      kind == Kind::begin ||
      (is_free_form && sql::ends_transaction(sql, vendor.traits.syntax, vendor.traits.ddl_commits));
  may_roll_back = kind == Kind::rollback_to_savepoint ||
                  (kind == Kind::other && mentions({"rollback", "abort"}));
  if (text_.may_change_schema && mentions({"temp", "temporary", "pg_temp"})) {
    temporaries = temporaries_in(sql, vendor.traits.syntax);
  }
  text_outlasts_reset_ =
      !text_.plain && vendor.traits.outlasts_reset != nullptr && vendor.traits.outlasts_reset(sql);
  // A call only casts doubt on the catalogue: calls are common, and DDL in them is not.
  changes_schema = is_free_form && mentions({"create", "alter", "rename", "import"}) &&
                   !(kind == Kind::ddl && creates_temporary(sql, vendor.traits.syntax));
  looks_back = !vendor.traits.hindsight.empty() && asks_in_hindsight(sql, vendor.traits);
  reads_insert_id = looks_back ? mentions({"last_insert_id"}) : text_.reads_last_insert_id;
  const bool only_updates =
      kind == Kind::write && text_.inert &&
      !mentions({"insert", "replace", "merge", "default", "nextval", "last_insert_id"});
  may_set_insert_id =
      text_.sets_last_insert_id && !only_updates && (!looks_back || kind == Kind::write);
  if (kind == Kind::write) {
    find_target(sql, vendor.traits.syntax);
    text_.plain = text_.plain && vendor.sees_triggers();
  }
}

bool Verdict::mentions(std::initializer_list<std::string_view> words) const {
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
    return std::binary_search(text_.names.begin(), text_.names.end(), word);
  });
}

bool Verdict::disturbs(const std::set<Temporary> &made) const {
  return std::any_of(made.begin(), made.end(), [&](const Temporary &temporary) {
    return (temporary.is_view || kind != Kind::read) && mentions({temporary.name});
  });
}

void Verdict::find_target(std::string_view sql, const sql::Syntax &syntax) {
  sql::Lexer lexer(sql, syntax);
  const sql::Token verb = lexer.next();
  if (!verb.is("update")) {
    if (const sql::Token word = lexer.next(); !word.is("into") && !word.is("from")) {
      return;
    }
  }
  sql::Token token;
  do {
    token = lexer.next();
    target = token.is_name() ? sql::name_of(token) : "";
    token = lexer.next();
  } while (token.is("."));
  lists_columns_ = verb.is("insert") && token.is("(");
}

Objects::Marks Verdict::risks() const {
  return Objects::risky_to_read | (kind == Kind::read ? 0U : Objects::risky_to_write) |
         (mentions({"delete", "merge"}) ? Objects::risky_to_delete : 0U);
}

void Verdict::judge(const Objects *objects) {
  plain = undoable = indelible = has_generator = sets_insert_id = false;
  lacks_catalogue = objects == nullptr && text_.plain;
  outlasts_reset = text_outlasts_reset_;
  strangers.clear();
  noted_in = 0;
  if (objects == nullptr) {
    return;
  }
  const Objects::Marks marks = objects->marks_of(text_.names);
  const bool leaves_id = ids_stay_ && may_set_insert_id && (marks & Objects::numbered) != 0;
  plain = text_.plain && (marks & risks()) == 0 && !leaves_id &&
          (objects->marks_of(text_.functions) & Objects::user_function) == 0;
  indelible = kind == Kind::write && (marks & Objects::untransactional) != 0;
  undoable = plain && !indelible && (objects->marks_of(target) & Objects::transactional) != 0;
  outlasts_reset = outlasts_reset || (!plain && (marks & Objects::lasting) != 0);
  strangers = objects->lacking(text_.relations);

  const bool calls_generator = mentions({"nextval", "setval", "last_insert_id"});
  has_generator = (marks & Objects::numbered) != 0 || calls_generator || !strangers.empty();
  const auto columns = objects->numbered_columns(target);
  sets_insert_id = lists_columns_ && !columns.empty() && !calls_generator &&
                   !mentions({"select", "duplicate", "table"}) &&
                   std::none_of(columns.begin(), columns.end(),
                                [&](const std::string &column) { return mentions({column}); });
}

} // namespace forebay::odbc
