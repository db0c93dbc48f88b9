#include "pool/keyed.h"

#include "pool/call.h"

#include <cstring>

namespace forebay::pool {
namespace {

struct alignas(64) SlotKey {
  std::atomic<uint64_t> hash; // only a filter, and all that may be read without owning the slot
  uint16_t size;
  std::array<char, KeyedHint::kLongestKey> key;
};
static_assert(sizeof(SlotKey) == 128);

// Zero pages, like the slots.
constinit std::array<SlotKey, kSlotCount> slot_keys{};
// The last two slots, so that two keys that hash to one place do not keep displacing each other.
using Hint = std::array<std::atomic<uint32_t>, 2>;
constinit std::array<Hint, kSlotCount / 2> hints{};

uint64_t hash_of(std::string_view key) { return std::hash<std::string_view>()(key); }

// Threads that share a key have neighbouring hints, so that each keeps to its own connection.
Hint &hint_at(uint64_t pool_key, uint64_t hash) {
  return hints[(hash + pool_key * 16 + this_thread.id % 16) % hints.size()];
}

} // namespace

void set_slot_key(const Slot &slot, std::string_view key) {
  SlotKey &record = slot_keys[&slot - slots.data()];
  if (key.size() > record.key.size()) {
    key = {};
  }
  if (!key.empty() || record.size != 0) { // a plain pool leaves the pages untouched
    record.key = {};
    record.size = static_cast<uint16_t>(key.copy(record.key.data(), key.size()));
    record.hash.store(hash_of(key), std::memory_order_relaxed);
  }
}

KeyedHint::KeyedHint(uint64_t pool_key, const Request &request) : pool_key_(pool_key) {
  spell_key(request.login, request.labels, [&](std::string_view part) {
    if (size_ + part.size() <= kLongestKey) {
      std::memcpy(key_.data() + size_, part.data(), part.size());
    }
    size_ += part.size();
  });
  if (size_ <= kLongestKey) {
    hash_ = hash_of({key_.data(), size_});
  }
}

uint64_t KeyedHint::borrow(uint32_t site) const {
  if (size_ > kLongestKey) {
    return 0;
  }
  for (const std::atomic<uint32_t> &hinted : hint_at(pool_key_, hash_)) {
    if (const uint64_t handle = borrow_at(hinted.load(std::memory_order_relaxed), site)) {
      return handle;
    }
  }
  return 0;
}

uint64_t KeyedHint::borrow_at(uint32_t index, uint32_t site) const {
  __builtin_prefetch(&slots[index], 1); // among many keys, neither line is in the cache
  const SlotKey &record = slot_keys[index];
  if (record.hash.load(std::memory_order_relaxed) != hash_) {
    return 0;
  }
  const uint64_t handle = borrow_slot(slots[index], word::kKeyed, pool_key_, {thread_id(), site});
  // A hash never decides who gets a session.
  if (handle != 0 &&
      std::string_view(record.key.data(), record.size) != std::string_view(key_.data(), size_)) {
    give_back(handle, false);
    return 0;
  }
  return handle;
}

void KeyedHint::remember(uint64_t handle) const {
  auto &[last, earlier] = hint_at(pool_key_, hash_);
  const uint32_t index = handle % kSlotCount;
  if (const uint32_t before = last.load(std::memory_order_relaxed); before != index) {
    earlier.store(before, std::memory_order_relaxed);
    last.store(index, std::memory_order_relaxed);
  }
}

} // namespace forebay::pool
