#include "odbc/link/statement_text.h"

#include "odbc/link/input.h"
#include "odbc/sql/lexer.h"

#include <algorithm>

namespace forebay::odbc {

StatementText::StatementText(std::string_view sql, const Dialect &dialect) : dialect_(dialect) {
  check_sql(sql);
  sql_ = sql;
  const sql::Classification what = sql::classify(sql, dialect.syntax());
  is_read = what.kind == sql::Kind::read;
  is_write = what.kind == sql::Kind::write;
  const bool is_query = is_read || is_write;
  is_silent_write = is_write && !mentions_any(what, {"returning", "output", "with"});
  plannable =
      is_query && (dialect.defies_planning == nullptr || !dialect.defies_planning(sql, what));
  spoils_plans = !what.plain && dialect.spoils_plans != nullptr && dialect.spoils_plans(what);
  keeps_locks_and_schema = is_query && !what.may_change_schema;
  keeps_settings = is_query ? what.plain : what.kind != sql::Kind::other;
}

StatementText::Markers StatementText::find_markers(bool backslashes) const {
  Markers markers;
  sql::Lexer lexer(sql_, dialect_.syntax(), backslashes);
  for (sql::Token token = lexer.next(); token.kind != sql::TokenKind::end; token = lexer.next()) {
    if (token.kind == sql::TokenKind::parameter)
      markers.offsets.push_back(token.text.data() - sql_.data());
    const bool opaque =
        token.kind == sql::TokenKind::doubtful || token.kind == sql::TokenKind::executable_comment;
    if (opaque && sql_.find('?', token.text.data() - sql_.data()) != std::string::npos &&
        (token.kind == sql::TokenKind::doubtful || token.text.find('?') != std::string::npos)) {
      markers.all_found = false;
      break;
    }
  }
  return markers;
}

// Where the markers cannot all be found, the driver counts them, and none is cast.
void StatementText::locate(size_t count) {
  const auto fits = [&](const Markers &some) {
    return some.all_found && some.offsets.size() == count;
  };
  Markers markers = find_markers(dialect_.backslashes_by_default);
  if (!fits(markers)) {
    if (Markers other = find_markers(!dialect_.backslashes_by_default); fits(other))
      markers = std::move(other);
    else if (markers.all_found)
      refuse_parameter_count(markers.offsets.size(), count,
                             markers.offsets.size() > count ? dialect_.marker_advice : "");
  }
  const sql::Token verb = sql::Lexer(sql_, dialect_.syntax()).next();
  const bool casts = dialect_.cast != nullptr && markers.all_found &&
                     std::ranges::none_of(dialect_.uncast_verbs, [&](std::string_view uncast) {
                       return !uncast.empty() && verb.is(uncast);
                     });
  plannable = plannable && markers.all_found;
  cast_offsets_ = casts ? std::move(markers.offsets) : std::vector<size_t>();
  casts_.assign(cast_offsets_.size(), {});
  count_ = count;
}

bool StatementText::fit(Parameters parameters) {
  bool changed = !located_ || parameters.size() != count_;
  located_ = false; // until `sent_` agrees
  if (changed)
    locate(parameters.size());
  for (size_t index = 0; index < casts_.size(); ++index) {
    const Cast cast = dialect_.cast(parameters[index]);
    changed = changed || cast != casts_[index];
    casts_[index] = cast;
  }
  if (changed)
    render();
  located_ = true;
  return changed;
}

void StatementText::render() {
  sent_.clear();
  size_t copied = 0;
  for (size_t index = 0; index < casts_.size(); ++index) {
    const Cast &cast = casts_[index];
    if (cast.type.empty())
      continue;
    sent_.append(sql_, copied, cast_offsets_[index] - copied);
    sent_.append(dialect_.cast_opening).append(cast.type);
    if (cast.scale >= 0)
      sent_.append(std::to_string(cast.scale)).push_back(')');
    sent_.push_back(')');
    copied = cast_offsets_[index] + 1;
  }
  sent_.append(sql_, copied);
  if (dialect_.shield != nullptr)
    dialect_.shield(sent_, count_ > 0);
  // unixODBC takes a length of 0 for a mistake.
  if (sent_.empty())
    sent_.push_back(' ');
}

} // namespace forebay::odbc
