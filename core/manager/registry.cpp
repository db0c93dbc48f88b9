#include "manager/registry.h"

#include "odbc/adapter.h"
#include "pool/callbacks.h"
#include "pool/error.h"
#include "pool/runtime.h"
#include "pool/slot.h"
#include "pool/text.h"

#include <pthread.h>

namespace forebay::manager {
namespace {

// Laid out like a borrow's handle: a generation, a tag and an index.
constexpr uint64_t kMostPools = 1U << 14;
constexpr uint64_t kPoolTag = 0x1BU << 18;
constexpr size_t kClosedPoolsKept = 64;

struct Entry {
  std::mutex mutex; // for the next two, so that look-ups of different pools share no lock
  uint64_t handle = 0;
  std::optional<pool::Pool> pool;
  std::optional<Options> options; // empty once closed
};

class Registry {
public:
  static Registry &instance() {
    static auto *const registry = new Registry;
    return *registry;
  }

  uint64_t open(const Options &options) {
    const auto adapter = odbc::make_adapter(options.odbc());
    const std::lock_guard lock(mutex_);
    Entry &entry = vacant_entry();
    const uint64_t handle = entry.handle + pool::word::kOneGeneration;
    pool::Pool made = runtime_.open(handle, named(options.pool(), ++opened_), adapter);
    entry.options = options;
    const std::lock_guard entry_lock(entry.mutex);
    entry.handle = handle;
    entry.pool = std::move(made);
    return handle;
  }

  pool::Pool find(uint64_t handle) {
    if (Entry *entry = entries_[handle % kMostPools]) {
      const std::lock_guard lock(entry->mutex);
      if (entry->handle == handle && entry->pool) {
        return *entry->pool;
      }
      if ((handle ^ entry->handle) % pool::word::kOneGeneration == 0 && handle < entry->handle) {
        throw Error(FOREBAY_POOL_CLOSED, "this pool is closed");
      }
    }
    throw Error(FOREBAY_STALE_HANDLE, "not a pool's handle");
  }

  void configure(uint64_t handle, std::span<const Assignment> changes) {
    pool::Callbacks after_the_lock;
    const std::lock_guard lock(mutex_);
    const pool::Pool pool = find(handle);
    std::optional<Options> &current = entries_[handle % kMostPools].load()->options;
    if (!current) {
      throw Error(FOREBAY_POOL_CLOSED, text("pool '{}' is closed", pool.settings().name));
    }
    const Options next = current->with(changes);
    if (next.pool().name != current->pool().name) {
      throw Error(FOREBAY_INVALID_ARGUMENT, "`name` cannot change once a pool is open");
    }
    pool::Settings settings = next.pool();
    settings.name = pool.settings().name;
    pool.configure(std::move(settings),
                   next.odbc() == current->odbc() ? nullptr : odbc::make_adapter(next.odbc()),
                   same_sessions(next.odbc(), current->odbc()) ? pool::Pool::Existing::stay
                                                               : pool::Pool::Existing::go);
    current = next;
  }

  // Empty if it closed too long ago to be remembered.
  std::optional<pool::Pool> retire(uint64_t handle) {
    const std::lock_guard lock(mutex_);
    std::optional<pool::Pool> pool;
    try {
      pool = find(handle);
    } catch (const Error &error) {
      if (error.status != FOREBAY_POOL_CLOSED) {
        throw;
      }
      return pool;
    }
    if (Entry *entry = entries_[handle % kMostPools]; entry->options) {
      entry->options.reset();
      closed_.push_back(entry);
    }
    return pool;
  }

private:
  Registry() {
    // After the runtime's hooks were added, so that this lock is taken before theirs.
    pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                   [] { instance().restart_in_child(); });
  }

  void restart_in_child() {
    // An entry changes only under both locks, so whoever held its own was only reading.
    for (size_t index = 0; index < used_; ++index) {
      new (&entries_[index].load()->mutex) std::mutex;
    }
    mutex_.unlock();
  }

  static pool::Settings named(pool::Settings settings, uint64_t number) {
    if (settings.name.empty()) {
      settings.name = text("pool-{}", number);
    }
    return settings;
  }

  // A new password changes no session that is open.
  static bool same_sessions(odbc::Settings next, const odbc::Settings &current) {
    next.password = current.password;
    next.password_file = current.password_file;
    return next == current;
  }

  Entry &vacant_entry() {
    if (closed_.size() > kClosedPoolsKept || (used_ == kMostPools && !closed_.empty())) {
      Entry *entry = closed_.front();
      closed_.pop_front();
      return *entry;
    }
    if (used_ == kMostPools) {
      throw Error(
          FOREBAY_LIMIT_EXCEEDED,
          text("a process can have {} open pools; close those it is done with", kMostPools));
    }
    auto *entry = new Entry{.handle = kPoolTag | used_};
    entries_[used_++] = entry;
    return *entry;
  }

  static constinit inline std::array<std::atomic<Entry *>, kMostPools> entries_{};
  pool::Runtime &runtime_ = pool::Runtime::instance();
  std::mutex mutex_; // for every change
  size_t used_ = 0;
  uint64_t opened_ = 0;
  std::deque<Entry *> closed_;
};

// At load, not first use: a fork during another thread's first use would leave the child waiting on
// a half-made static for ever.
[[gnu::constructor]] void prepare_for_forks() {
  Registry::instance();
  describe_options();
}

} // namespace

uint64_t open_pool(std::span<const Assignment> options) {
  return Registry::instance().open(Options().with(options));
}

pool::Pool find_pool(uint64_t handle) { return Registry::instance().find(handle); }

void configure_pool(uint64_t handle, std::span<const Assignment> changes) {
  Registry::instance().configure(handle, changes);
}

void close_pool(uint64_t handle, std::optional<Duration> timeout) {
  if (const auto pool = Registry::instance().retire(handle)) {
    pool->close(timeout ? *timeout : pool->settings().timeout);
  }
}

} // namespace forebay::manager
