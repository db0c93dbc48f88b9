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
  std::mutex mutex; // for the others, so that look-ups of different pools share no lock
  uint64_t handle = 0;
  std::optional<pool::Pool> pool;
  std::shared_ptr<const BorrowPolicy> policy; // null once closed
};

Error closed() { return {FOREBAY_POOL_CLOSED, "this pool is closed"}; }

// A new password changes no session that is open.
bool same_sessions(odbc::Settings next, const odbc::Settings &current) {
  next.password = current.password;
  next.password_file = current.password_file;
  return next == current;
}

void apply(const pool::Pool &pool, const Options &next, const Options &current) {
  if (next.pool().name != current.pool().name) {
    throw Error(FOREBAY_INVALID_ARGUMENT, "`name` cannot change once a pool is open");
  }
  pool::Settings settings = next.pool();
  settings.name = pool.settings().name;
  pool.configure(std::move(settings),
                 next.odbc() == current.odbc() ? nullptr : odbc::make_adapter(next.odbc()),
                 same_sessions(next.odbc(), current.odbc()) ? pool::Pool::Existing::stay
                                                            : pool::Pool::Existing::go);
}

class Registry {
public:
  static Registry &instance() {
    static auto *const registry = new Registry;
    return *registry;
  }

  uint64_t open(Options options, const std::shared_ptr<pool::Adapter> &adapter) {
    auto policy = std::make_shared<const BorrowPolicy>(
        BorrowPolicy{std::make_shared<const Options>(std::move(options))});
    const std::lock_guard lock(mutex_);
    Entry &entry = vacant_entry();
    const uint64_t handle = entry.handle + pool::word::kOneGeneration;
    pool::Pool made = runtime_.open(handle, named(policy->options->pool(), ++opened_), adapter);
    const std::lock_guard entry_lock(entry.mutex);
    entry.handle = handle;
    entry.pool = std::move(made);
    entry.policy = std::move(policy);
    return handle;
  }

  // Gives what `read` makes of the entry, under its lock.
  template <typename Read> static auto look_up(uint64_t handle, Read read) {
    if (Entry *entry = entries_[handle % kMostPools]) {
      const std::lock_guard lock(entry->mutex);
      if (entry->handle == handle && entry->pool) {
        return read(*entry);
      }
      if ((handle ^ entry->handle) % pool::word::kOneGeneration == 0 && handle < entry->handle) {
        throw closed();
      }
    }
    throw Error(FOREBAY_STALE_HANDLE, "not a pool's handle");
  }

  void change(uint64_t handle, const std::function<void(BorrowPolicy &)> &edit) {
    pool::Callbacks after_the_lock;
    std::shared_ptr<const BorrowPolicy> before;
    std::shared_ptr<BorrowPolicy> next;
    const std::lock_guard lock(mutex_);
    before = policy_of(handle);
    next = std::make_shared<BorrowPolicy>(*before);
    edit(*next);
    look_up(handle, [&](Entry &entry) { entry.policy = next; });
  }

  // Empty if it closed too long ago to be remembered.
  std::optional<pool::Pool> retire(uint64_t handle) {
    std::shared_ptr<const BorrowPolicy> policy; // has users' destructors, so goes after the lock
    const std::lock_guard lock(mutex_);
    std::optional<pool::Pool> pool;
    try {
      pool = find_pool(handle);
    } catch (const Error &error) {
      if (error.status != FOREBAY_POOL_CLOSED) {
        throw;
      }
      return pool;
    }
    look_up(handle, [&](Entry &entry) {
      if (entry.policy != nullptr) {
        policy.swap(entry.policy);
        closed_.push_back(&entry);
      }
    });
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

uint64_t open_pool(std::span<const Assignment> options,
                   const std::shared_ptr<pool::Adapter> &adapter) {
  const Options checked =
      Options(adapter == nullptr ? Options::Kind::odbc : Options::Kind::custom).with(options);
  return Registry::instance().open(
      checked, adapter != nullptr ? adapter : odbc::make_adapter(checked.odbc()));
}

pool::Pool find_pool(uint64_t handle) {
  return Registry::look_up(handle, [](const Entry &entry) { return *entry.pool; });
}

std::shared_ptr<const BorrowPolicy> policy_of(uint64_t handle) {
  return Registry::look_up(handle, [](const Entry &entry) {
    return entry.policy != nullptr ? entry.policy : throw closed();
  });
}

void change_policy(uint64_t handle, const std::function<void(BorrowPolicy &)> &change) {
  Registry::instance().change(handle, change);
}

void configure_pool(uint64_t handle, std::span<const Assignment> changes) {
  change_policy(handle, [&](BorrowPolicy &policy) {
    auto next = std::make_shared<const Options>(policy.options->with(changes));
    apply(find_pool(handle), *next, *policy.options);
    policy.options = std::move(next);
  });
}

void close_pool(uint64_t handle, std::optional<Duration> timeout) {
  if (const auto pool = Registry::instance().retire(handle)) {
    pool->close(timeout ? *timeout : pool->settings().timeout);
  }
}

} // namespace forebay::manager
