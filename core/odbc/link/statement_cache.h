#pragma once

#include "odbc/link/link.h"
#include "pool/adapter.h"

#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace forebay::odbc {

// One link's statements, by SQL text and parameter types; the least recently used goes first.
// Nothing here waits on a server. The link must outlive the cache, and the cache its leases.
class StatementCache {
  struct Entry;
  using Entries = std::list<Entry>;

public:
  // Across all links. Past it a cache grows no more, though each may keep one statement.
  static constexpr size_t kProcessLimit = 4096;
  // Longer texts are seldom run twice, and are not kept.
  static constexpr size_t kLongestText = size_t{64} * 1024;

  // What the session has worked out about a text; derive from it.
  struct Note {
    virtual ~Note() = default;
  };

  // The sole use of a statement. Keep it while its cursor is open: ending it closes the cursor.
  class Lease {
  public:
    Lease() = default;
    Lease(Lease &&other) noexcept;
    Lease &operator=(Lease &&other) noexcept;
    ~Lease();

    explicit operator bool() const { return cache_ != nullptr; }
    Statement &statement() const { return *entry_->statement; }
    // Null until the session sets it.
    std::unique_ptr<Note> &note() const { return entry_->note; }

  private:
    friend class StatementCache;
    Lease(StatementCache &cache, Entries::iterator entry) : cache_(&cache), entry_(entry) {}

    StatementCache *cache_ = nullptr;
    Entries::iterator entry_;
  };

  // A capacity of 0 keeps nothing. Hits, misses and evictions are counted in `owner`.
  StatementCache(Link &link, size_t capacity, pool::Resource &owner);
  StatementCache(const StatementCache &) = delete;
  StatementCache &operator=(const StatementCache &) = delete;
  ~StatementCache();

  // If the cached statement is leased already, gives another, which is not kept.
  Lease lease(std::string_view sql, Parameters parameters);

private:
  struct Entry {
    std::string sql;
    std::vector<int32_t> types;
    size_t hash = 0;
    std::unique_ptr<Statement> statement;
    std::unique_ptr<Note> note;
    bool kept = false;
    bool leased = true;
  };

  bool make_room();
  void end_lease(Entries::iterator entry) noexcept;

  Link &link_;
  size_t capacity_;
  pool::Resource &owner_;
  Entries kept_; // the most recently used first
  Entries passing_;
  std::unordered_multimap<size_t, Entries::iterator> by_hash_;
};

} // namespace forebay::odbc
