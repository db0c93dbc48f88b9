#include "odbc/link/statement_cache.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <utility>

namespace forebay::odbc {
namespace {

// unixODBC walks every statement handle in the process to free one.
std::atomic<size_t> kept_in_process{0};

size_t hash_of(std::string_view sql, Parameters parameters) {
  size_t hash = std::hash<std::string_view>()(sql);
  for (const forebay_value &parameter : parameters)
    hash = hash * 31 + static_cast<size_t>(parameter.type);
  return hash;
}

} // namespace

StatementCache::Lease::Lease(Lease &&other) noexcept
    : cache_(std::exchange(other.cache_, nullptr)), entry_(other.entry_) {}

StatementCache::Lease &StatementCache::Lease::operator=(Lease &&other) noexcept {
  Lease taken(std::move(other));
  std::swap(cache_, taken.cache_);
  std::swap(entry_, taken.entry_);
  return *this;
}

StatementCache::Lease::~Lease() {
  if (cache_ != nullptr)
    cache_->end_lease(entry_);
}

StatementCache::StatementCache(Link &link, size_t capacity, pool::Resource &owner)
    : link_(link), capacity_(capacity), owner_(owner) {
  // A child never destroys the caches that it inherits.
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { kept_in_process = 0; });
}

StatementCache::~StatementCache() { kept_in_process -= kept_.size(); }

StatementCache::Lease StatementCache::lease(std::string_view sql, Parameters parameters) {
  bool keep = capacity_ > 0 && sql.size() <= kLongestText;
  const size_t hash = keep ? hash_of(sql, parameters) : 0;
  for (auto found = by_hash_.find(hash); found != by_hash_.end() && found->first == hash; ++found) {
    const Entries::iterator entry = found->second;
    if (entry->sql != sql ||
        !std::ranges::equal(entry->types, parameters, {}, {}, &forebay_value::type))
      continue;
    if (entry->leased) {
      keep = false;
      break;
    }
    entry->leased = true;
    kept_.splice(kept_.begin(), kept_, entry);
    owner_.cache_hits.bump();
    return {*this, entry};
  }

  owner_.cache_misses.bump();
  passing_.push_front({.hash = hash, .statement = link_.prepare(sql)});
  const auto entry = passing_.begin();
  Lease lease(*this, entry);
  if (keep && make_room()) {
    entry->sql = sql;
    for (const forebay_value &parameter : parameters)
      entry->types.push_back(parameter.type);
    by_hash_.emplace(hash, entry);
    kept_.splice(kept_.begin(), passing_, entry);
    entry->kept = true;
    ++kept_in_process;
  }
  return lease;
}

bool StatementCache::make_room() {
  if (kept_.empty() || (kept_.size() < capacity_ && kept_in_process < kProcessLimit))
    return true;
  const auto unused =
      std::find_if(kept_.rbegin(), kept_.rend(), [](const Entry &entry) { return !entry.leased; });
  if (unused == kept_.rend())
    return false;
  const auto oldest = std::prev(unused.base());
  const auto [first, last] = by_hash_.equal_range(oldest->hash);
  by_hash_.erase(
      std::find_if(first, last, [&](const auto &item) { return item.second == oldest; }));
  kept_.erase(oldest);
  --kept_in_process;
  owner_.cache_evictions.bump();
  return true;
}

void StatementCache::end_lease(Entries::iterator entry) noexcept {
  entry->statement->close_cursor();
  entry->leased = false;
  if (!entry->kept)
    passing_.erase(entry);
}

} // namespace forebay::odbc
