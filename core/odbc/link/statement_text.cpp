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
  plannable = is_query && (dialect.defies_planning == nullptr || !dialect.defies_planning(sql));
  const bool may_change_settings = is_query ? !what.plain : what.kind == sql::Kind::other;
  spoils_plans =
      may_change_settings && dialect.spoils_plans != nullptr && dialect.spoils_plans(what);
  keeps_locks_and_schema =
      (is_query && !what.may_change_schema) || what.kind == sql::Kind::savepoint;
}

StatementText::Markers StatementText::find_markers(bool backslashes) const {
  Markers markers;
  sql::Lexer lexer(sql_, dialect_.syntax(), backslashes);
  for (sql::Token before, token = lexer.next(); token.kind != sql::TokenKind::end;
       before = token, token = lexer.next()) {
    const size_t offset = token.text.data() - sql_.data();
    if (token.kind == sql::TokenKind::parameter)
      markers.found.push_back({.offset = offset});
    if (before.kind == sql::TokenKind::parameter && token.is("is"))
      markers.found.back().null_tested = true;
    if (token.kind == sql::TokenKind::doubtful) {
      markers.all_found = markers.all_found && sql_.find('?', offset) == std::string::npos;
      break;
    }
    if (token.kind == sql::TokenKind::executable_comment &&
        token.text.find('?') != std::string_view::npos)
      markers.all_found = false;
  }
  return markers;
}

// Where the markers cannot all be found, the driver counts them, and none is cast.
void StatementText::locate(size_t count) {
  const auto fits = [&](const Markers &some) {
    return some.all_found && some.found.size() == count;
  };
  Markers markers = find_markers(dialect_.backslashes_by_default);
  if (!fits(markers)) {
    if (Markers other = find_markers(!dialect_.backslashes_by_default); fits(other))
      markers = std::move(other);
    else if (markers.all_found)
      refuse_parameter_count(markers.found.size(), count,
                             markers.found.size() > count ? dialect_.marker_advice : "");
  }
  plannable = plannable && markers.all_found;
  const bool casts = dialect_.cast != nullptr && markers.all_found;
  cast_markers_ = casts ? std::move(markers.found) : std::vector<Marker>();
  count_ = count;
}

bool StatementText::fit(Parameters parameters) {
  bool changed = !located_ || parameters.size() != count_;
  located_ = false; // until `sent_` agrees
  if (changed)
    locate(parameters.size());
  for (size_t index = 0; Marker & marker : cast_markers_) {
    Cast cast = dialect_.cast(parameters[index++]);
    if (cast.type.empty() && marker.null_tested)
      cast.type = dialect_.null_test_type;
    changed = changed || cast != marker.cast;
    marker.cast = cast;
  }
  if (changed)
    render();
  located_ = true;
  return changed;
}

void StatementText::render() {
  sent_.clear();
  size_t copied = 0;
  for (const Marker &marker : cast_markers_) {
    const Cast &cast = marker.cast;
    if (cast.type.empty())
      continue;
    sent_.append(sql_, copied, marker.offset - copied);
    sent_.append(dialect_.cast_opening).append(cast.type);
    if (cast.scale >= 0)
      sent_.append(std::to_string(cast.scale)).push_back(')');
    sent_.push_back(')');
    copied = marker.offset + 1;
  }
  sent_.append(sql_, copied);
  if (dialect_.shield != nullptr)
    dialect_.shield(sent_, count_ > 0);
  // unixODBC takes a length of 0 for a mistake.
  if (sent_.empty())
    sent_.push_back(' ');
}

} // namespace forebay::odbc
