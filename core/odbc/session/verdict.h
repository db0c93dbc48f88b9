#pragma once

#include "odbc/link/statement_cache.h"
#include "odbc/source.h"
#include "odbc/sql/classifier.h"

#include <set>
#include <string>

namespace forebay::odbc {

// What a statement may do to its session. It is kept with the cached statement: the text is read
// once, and judged again only when the catalogue changes.
struct Verdict final : StatementCache::Note {
  Verdict(std::string_view sql, const Vendor &vendor);

  void update(const Catalogue &catalogue) {
    if (const uint64_t version = catalogue.version(); version != version_) {
      judge(catalogue.objects().get());
      version_ = version;
    }
  }

  uint64_t version() const { return version_; }
  const sql::Classification &text() const { return text_; }
  // The marks that none of its names has, if it is plain.
  Objects::Marks risks() const;

  // True if it reads one of these views, or may write to one of these tables.
  bool disturbs(const std::set<Temporary> &made) const;

  // From the text.
  sql::Kind kind = sql::Kind::other;
  bool only_reads = false;
  bool only_marks_transaction = false; // BEGIN, SAVEPOINT and their like
  bool may_commit = false;             // by itself, even inside a transaction
  bool may_steer = false;        // unseen, it may begin or end a transaction, or change autocommit
  bool may_roll_back = false;    // all of the transaction, or a part
  bool only_sets = false;        // a lone USE, or SET of a kind that commits nothing
  bool ends_transaction = false; // by its own words, which a scope cannot allow
  bool changes_schema = false;
  bool looks_back = false; // at the statement before, as SHOW WARNINGS does
  bool reads_insert_id = false;
  bool may_set_insert_id = false;
  std::string target;                 // the table of a write, if it is plain to see
  std::vector<Temporary> temporaries; // that it may create

  // From the catalogue too.
  bool lacks_catalogue = false; // and would be plain by its text
  bool plain = false;
  bool undoable = false;       // a plain write, to tables that a rollback restores
  bool indelible = false;      // a write that names a table which a rollback may not restore
  bool has_generator = false;  // it names something that generates ids, or is unknown
  bool sets_insert_id = false; // surely, if it succeeds: it leaves all of `target`'s ids to it
  bool outlasts_reset = false; // it may leave what only a new connection is rid of
  std::vector<std::string> strangers; // relations that it names, and the catalogue lacks

  // What the session has learnt from running it.
  mutable uint64_t noted_in = 0; // the footprint's
  mutable bool calls_extension = false;

private:
  void find_target(std::string_view sql, const sql::Syntax &syntax);
  void judge(const Objects *objects);
  bool mentions(std::initializer_list<std::string_view> words) const;

  sql::Classification text_;
  bool lists_columns_ = false;
  bool text_outlasts_reset_ = false;
  bool ids_stay_ = false; // the profile cannot clear a generated id
  uint64_t version_ = 0;
};

} // namespace forebay::odbc
