#include "odbc/catalogue/catalogue.h"

#include "odbc/sql/lexer.h"
#include "pool/ascii.h"

#include <pthread.h>

#include <mutex>

namespace forebay::odbc {
namespace {

std::mutex &guard() {
  static std::mutex &mutex = []() -> std::mutex & {
    ::pthread_atfork([] { guard().lock(); }, [] { guard().unlock(); }, [] { guard().unlock(); });
    return *new std::mutex;
  }();
  return mutex;
}

// Adds each x of "TEMPORARY TABLE [IF NOT EXISTS] x".
void find_temporary_tables(std::string_view statement, const sql::Syntax &syntax,
                           std::vector<std::string> &tables) {
  sql::Lexer lexer(statement, syntax);
  bool after_temporary = false;
  for (sql::Token token = lexer.next(); token.kind != sql::TokenKind::end; token = lexer.next()) {
    if (after_temporary && token.is("table")) {
      do {
        token = lexer.next();
      } while (token.is("if") || token.is("not") || token.is("exists"));
      if (token.is_name()) {
        tables.push_back(sql::name_of(token));
      }
    }
    after_temporary = token.is("temp") || token.is("temporary");
  }
}

} // namespace

Catalogue::Catalogue(const Vendor &vendor, const Settings &settings) : vendor_(vendor) {
  for (const std::string &statement : settings.init_sql) {
    find_temporary_tables(statement, vendor.traits.syntax, temporary_tables_);
  }
  const std::lock_guard lock(guard());
  due_ = !vendor.traits.catalogue_sql.empty();
  objects_ = due_ ? nullptr : build(nullptr);
}

std::shared_ptr<const Objects> Catalogue::objects() const {
  const std::lock_guard lock(guard());
  return objects_;
}

bool Catalogue::is_due() const {
  const std::lock_guard lock(guard());
  return due_;
}

void Catalogue::invalidate() {
  if (!vendor_.traits.catalogue_sql.empty()) {
    const std::lock_guard lock(guard());
    ++changes_;
    due_ = true;
    publish(nullptr);
  }
}

void Catalogue::read(Link &link) {
  std::unique_lock lock(guard());
  const uint64_t changes_before = changes_;
  lock.unlock();

  std::shared_ptr<const Objects> objects;
  try {
    objects = build(link.run(vendor_.traits.catalogue_sql).get());
  } catch (const Error &error) {
    if (vendor_.is_lost(error)) {
      throw;
    }
  }

  lock.lock();
  if (changes_ == changes_before) {
    due_ = false;
    publish(std::move(objects));
  }
}

std::shared_ptr<const Objects> Catalogue::build(const Block *rows) const {
  std::vector<Fact> facts;
  for (size_t row = 0; rows != nullptr && row < rows->row_count; ++row) {
    // Some databases pad a union's literals, or have no empty text.
    facts.push_back({ascii::trim(rows->text_at(row, 0)), rows->text_at(row, 1),
                     ascii::trim(rows->text_at(row, 2))});
  }
  for (const std::string &table : temporary_tables_) {
    facts.push_back({"write", table, ""});
  }
  return std::make_shared<const Objects>(facts, vendor_.traits.syntax);
}

void Catalogue::publish(std::shared_ptr<const Objects> objects) {
  objects_ = std::move(objects);
  version_.fetch_add(1, std::memory_order_release);
}

} // namespace forebay::odbc
