#pragma once

#include "pool/adapter.h"
#include "pool/error.h"
#include "pool/time.h"

#include <cstdint>
#include <functional>
#include <optional>

namespace forebay::pool {

struct Member;
struct Slot;

// One use of a borrowed resource. While it lasts, no other call runs on the borrow, and the
// resource is neither closed nor lent again, even if another thread returns it.
class Call {
public:
  // Waits for its turn, and for an earlier cancel to end, and is then armed with `timeout`; empty
  // means the pool's `query_timeout`. Throws FOREBAY_STALE_HANDLE, or FOREBAY_CONNECTION_LOST if
  // the resource was lost or severed.
  explicit Call(uint64_t handle, std::optional<Duration> timeout = kForever);
  Call(const Call &) = delete;
  Call &operator=(const Call &) = delete;
  ~Call();

  Resource &resource() const;
  // Differs from one borrow of a resource to the next.
  uint64_t borrow() const { return handle_; }

  // The share that the call came through, or 0; see share.h.
  uint64_t share() const { return share_; }

  // The labels of the borrow's request.
  const Labels &labels_asked() const;

  // The request's own, or empty for the pool's.
  const std::optional<Login> &login() const;

  // Gives the call a deadline. When it passes the resource is cancelled, and soon after severed.
  void arm(Duration timeout);
  // Arms with the pool's `validation_timeout`, for a rollback; or with `most`, if that is less.
  void arm_for_cleanup(Duration most = kForever);
  // Gives the call its whole timeout again, for the next of many statements.
  void rearm() {
    if (has_deadline()) {
      arm(timeout_);
    }
  }
  bool has_deadline() const { return deadline_ != kNever; }

  // True once the call was cancelled or ran out of time; `interruption` is then what to report:
  // FOREBAY_QUERY_TIMEOUT or FOREBAY_CANCELLED.
  bool interrupted() const;
  Error interruption() const;

  // Runs `work` on a worker, for a resource that cannot be severed, and rethrows what it throws.
  // `work` must own all that it touches but the resource. False: the deadline passed and it may
  // still be running; the borrow is then lost, and this thread must not touch the resource again.
  bool run_aside(std::function<void()> work);

  // The resource is dead: later calls fail, it is never lent again, and its peers are checked
  // first.
  void report_lost();

  // Its node may no longer be fit to serve, so the pool asks it now.
  void report_doubt();

  // Has the resource's `upkeep` run after this borrow, and before the next.
  void ask_for_upkeep();
  Duration validate_after() const;

  // Closes the dead or soiled resource, and waits for another to take its place under the same
  // handle, within the pool's timeout and the call's deadline. Earlier references to the resource
  // dangle, so none of its methods may be on the stack. If it throws, the borrow is lost.
  void replace_resource();

  // The borrower can now use the resource unseen, so the borrow is never taken back.
  void expose();

private:
  friend void give_back(uint64_t handle, bool discard);
  friend bool give_back_at_once(uint64_t handle);
  // Takes over a slot that a returner has already entered.
  Call(Slot &slot, uint64_t handle);

  uint64_t handle_;
  Slot &slot_;
  uint64_t share_ = 0;
  Duration timeout_ = kForever;
  Time deadline_ = kNever;
};

// Throws FOREBAY_STALE_HANDLE unless the borrow lasts.
void check_borrow(uint64_t handle);
// Ends a borrow that `return_untouched` could not.
void give_back(uint64_t handle, bool discard);
// The same, if that loses no work and needs no wait. False: the borrow goes on.
bool give_back_at_once(uint64_t handle);
// Cancels the borrow's running call, if it has one.
void cancel_call(uint64_t handle);
// The same, but with a `share`, only a call that came through it.
void cancel_call_of(uint64_t borrow, uint64_t share);
// Fails the borrow's later calls, and has its resource closed on return.
void condemn(uint64_t handle);

// "host:port"; empty in a pool with no nodes.
std::string node_of(uint64_t handle);

struct Physical {
  uint64_t id;
  bool is_new;
};
Physical physical_of(uint64_t handle);

} // namespace forebay::pool
