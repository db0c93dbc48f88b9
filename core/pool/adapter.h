#pragma once

#include "pool/endpoint.h"
#include "pool/labels.h"
#include "pool/time.h"

#include <forebay.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace forebay::pool {

class Call;
class Participant;

// Written only by the thread that has the resource, and read by statistics.
class Counter {
public:
  void bump() { value_.store(read() + 1, std::memory_order_relaxed); }
  int64_t read() const { return value_.load(std::memory_order_relaxed); }

private:
  std::atomic<int64_t> value_{0};
};

struct Login {
  std::string user;
  std::string password; // empty for none

  bool operator==(const Login &) const = default;
};

// What a resource is wanted for.
struct Order {
  std::optional<Login> login; // empty: the pool's own
  Labels labels;
  std::shared_ptr<void> info;
  Duration timeout{};           // after this the pool stops waiting, and closes what comes late
  std::optional<Endpoint> node; // empty in a pool with no nodes
};

enum class Settled { clean, needs_reset, broken };

// One pooled thing, such as a connection. Failures are thrown as Error. One thread at a time has
// it; only `cancel` and `sever` come from others.
class Resource {
public:
  Resource() = default;
  Resource(const Resource &) = delete;
  Resource &operator=(const Resource &) = delete;
  // Runs on a worker, after `close`, and must not block.
  virtual ~Resource() = default;

  // On the returner's thread, and only if the borrow made a Call: ends what is open. Before it
  // waits on a server, it arms the call. Throwing means broken.
  virtual Settled settle(Call &call) = 0;
  // In a Call. True if there is nothing to commit, and `settle` would wait for nothing.
  virtual bool settles_at_once() const { return false; }

  // These run on a worker, and are severed after `validation_timeout`.
  // Throws if the resource is dead.
  virtual void validate() = 0;
  // In a pool with nodes, in place of `validate`, and after a create within its timeout.
  virtual Findings survey(const Survey & /*survey*/) {
    validate();
    return {};
  }
  // Ends any transaction and makes it as new. False: there is no sure way, so replace it.
  virtual bool reset() = 0;
  // Runs each `reap_interval` on one resource of each `upkeep_topic`, if the adapter
  // `wants_upkeep`, and after a Call that asks for it. Throws if it is dead.
  virtual void upkeep() {}
  // True if it was settled as clean, and has turned out not to be. After a check, it is then reset.
  virtual bool is_soiled() { return false; }
  virtual void close() = 0;
  // Only if the adapter says that it `matches`, or `reauthenticates`. The second comes after a
  // reset where there were labels, has `connect_timeout`, and throws as a create does.
  virtual bool match(const Order & /*order*/) { return true; }
  virtual void reauthenticate(const Order & /*order*/) {}

  // In a borrower's Call. A resource with transactions may hold changes back until they commit.
  virtual void relabel(Call & /*call*/, std::span<const LabelChange> changes) {
    labels = with_changes(labels, changes);
  }
  virtual Labels labels_as_set() const { return labels; }
  virtual bool in_transaction(Call & /*call*/) { return false; }
  // Null if it cannot join a transaction scope.
  virtual Participant *participant() { return nullptr; }
  // True if it is dead, and nothing of this borrow has reached it. Waits on a server only to make
  // out what that has sent unasked.
  virtual bool died_unused() { return false; }
  // Stands in for that, and never waits. False leaves the question open.
  virtual bool look_at_once() { return true; }

  // On a worker, while a Call runs or just after it: asks for that call to stop. May block, and is
  // repeated while the call goes on. No other Call starts until it returns.
  virtual void cancel() {}
  // Under the pool's lock, at any moment up to the destructor: makes whatever is blocked on the
  // resource fail now. Never blocks.
  virtual void sever() noexcept {}
  // In a forked child, with one thread, in whatever state the parent's threads left the resource:
  // lets go of what the child inherited, telling no server. The object is then never touched again.
  virtual void forsake() noexcept {}

  // True if the resource is the data, like an in-memory database. The pool then keeps just this
  // one, never ages or replaces it, and calls `reset` where it would have closed it.
  virtual bool irreplaceable() const { return false; }

  void add_counts_to(forebay_stats &stats) const {
    stats.cache_hits += cache_hits.read();
    stats.cache_misses += cache_misses.read();
    stats.cache_evictions += cache_evictions.read();
  }

  // The state that it keeps from one borrow to the next, as of `settle`. The pool clears them after
  // a reset.
  Labels labels;
  // What its upkeep serves; only ever compared.
  std::atomic<const void *> upkeep_topic{nullptr};
  Counter cache_hits;
  Counter cache_misses;
  Counter cache_evictions;
};

// Makes resources. Several workers call it at once.
class Adapter {
public:
  Adapter() = default;
  Adapter(const Adapter &) = delete;
  Adapter &operator=(const Adapter &) = delete;
  virtual ~Adapter() = default;

  // FOREBAY_CONNECT_FAILED and FOREBAY_CONNECTION_LOST mean "try again soon", and waiters go on
  // waiting. Any other Error, such as a refused login or a failing `init_sql`, would only come
  // again: it fails the waiters at once, and backs off for longer.
  virtual std::unique_ptr<Resource> create(const Order &order) = 0;

  // True if failed creates can lock an account. A login is then tried alone until it has worked.
  virtual bool logs_in() const { return false; }
  // Changes when the pool's own secret does, which ends the back-off after a refusal.
  virtual uint64_t secret_version() const { return 0; }
  // These are asked under the pool's lock.
  virtual bool wants_upkeep() const { return false; }
  virtual bool matches() const { return false; }
  virtual bool reauthenticates() const { return false; }
};

} // namespace forebay::pool
