#include "manager/handles.h"

#include "pool/text.h"

namespace forebay::manager {
namespace {

// Laid out like a borrow's handle: a generation, a tag and an index.
constexpr uint64_t kPoolTag = 0x1BU << 18;
constexpr uint64_t kPrivateTag = 0x1CU << 18;
constexpr size_t kClosedPoolsKept = 64;

} // namespace

void Handles::require_room(int64_t count) const {
  if (count > static_cast<int64_t>(kMostPools - used_ + closed_.size())) {
    throw Error(FOREBAY_LIMIT_EXCEEDED,
                text("a process can have {} open pools; close those it is done with", kMostPools));
  }
}

Entry &Handles::vacant_entry() {
  require_room(1);
  if (closed_.size() > kClosedPoolsKept || used_ == kMostPools) {
    Entry *entry = closed_.front();
    closed_.pop_front();
    return *entry;
  }
  auto *entry = new Entry{.handle = kPoolTag | used_};
  entries_[used_++] = entry;
  return *entry;
}

uint64_t Handles::add(const std::function<pool::Pool(uint64_t)> &make,
                      std::shared_ptr<const BorrowPolicy> policy) {
  Entry &entry = vacant_entry();
  const uint64_t handle = entry.handle + pool::word::kOneGeneration;
  pool::Pool made = make(handle);
  const std::lock_guard lock(entry.mutex);
  entry.handle = handle;
  entry.pool = std::move(made);
  entry.policy = std::move(policy);
  return handle;
}

void Handles::retire(uint64_t handle) {
  look_up(handle, [&](Entry &entry) {
    entry.policy = nullptr;
    closed_.push_back(&entry);
  });
}

void Handles::restart_in_child() const {
  // The fork held the registry's lock, so whoever held an entry's was only reading.
  for (size_t index = 0; index < used_; ++index) {
    new (&entries_[index].load()->mutex) std::mutex;
  }
}

uint64_t private_key() {
  static constinit std::atomic<uint64_t> count{0};
  const uint64_t number = ++count;
  // The low bits choose a thread's hint.
  return number * pool::word::kOneGeneration | kPrivateTag | number % 256;
}

} // namespace forebay::manager
