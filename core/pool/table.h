#pragma once

#include "pool/slot.h"

#include <new>

namespace forebay::pool {

// Entries by handle, laid out like a borrow's: a generation, a tag and an index. No entry is ever
// freed, so any handle can be checked, and nothing here takes a lock.
template <typename Value, uint64_t kTag> class Table {
public:
  struct alignas(64) Entry : Value {
    std::atomic<uint64_t> handle{0}; // while it is in use
    uint64_t last_handle = 0;
    std::atomic<uint32_t> next_vacant{0};
  };

  static constexpr bool has_tag(uint64_t handle) { return (handle & kTagBits) == kTag; }

  // Null if all are in use. Fill it in, then `publish` it.
  Entry *take() {
    uint64_t head = vacant_.load(std::memory_order_acquire);
    while (head % kSlotCount != 0) {
      Entry *entry = entries_[head % kSlotCount].load(std::memory_order_relaxed);
      if (vacant_.compare_exchange_weak(
              head, successor(head, entry->next_vacant.load(std::memory_order_relaxed)))) {
        return entry;
      }
    }
    const uint64_t index = ++made_;
    if (index >= kSlotCount) {
      --made_;
      return nullptr;
    }
    auto *entry = new Entry;
    entry->last_handle = kTag | index;
    entries_[index].store(entry, std::memory_order_release);
    return entry;
  }

  static uint64_t next_handle(const Entry &entry) {
    return entry.last_handle + word::kOneGeneration;
  }

  static uint64_t publish(Entry &entry) {
    const uint64_t handle = entry.last_handle = next_handle(entry);
    entry.handle.store(handle, std::memory_order_release);
    return handle;
  }

  // Null unless the handle lasts. It may end at any moment after.
  Entry *find(uint64_t handle) const {
    Entry *entry = entries_[handle % kSlotCount].load(std::memory_order_acquire);
    return entry != nullptr && entry->handle == handle && handle != 0 ? entry : nullptr;
  }

  // For an entry whose `handle` the caller has cleared.
  void put_back(Entry &entry) {
    uint64_t head = vacant_.load(std::memory_order_relaxed);
    do {
      entry.next_vacant.store(head % kSlotCount, std::memory_order_relaxed);
    } while (!vacant_.compare_exchange_weak(head, successor(head, entry.last_handle % kSlotCount)));
  }

  // Ends every handle, and runs no destructor.
  void restart_in_child() {
    vacant_ = 0;
    for (uint64_t index = 1; index <= std::min(made_.load(), kSlotCount - 1); ++index) {
      if (Entry *entry = entries_[index]) {
        const uint64_t last = entry->last_handle;
        (new (entry) Entry)->last_handle = last;
        put_back(*entry);
      }
    }
  }

private:
  // The head counts its changes, so a swap fails if the entry was taken and put back meanwhile.
  static uint64_t successor(uint64_t head, uint64_t index) {
    return (head / kSlotCount + 1) * kSlotCount + index;
  }

  std::array<std::atomic<Entry *>, kSlotCount> entries_{}; // index 0 stands for none
  std::atomic<uint64_t> made_{0};
  std::atomic<uint64_t> vacant_{0};
};

} // namespace forebay::pool
