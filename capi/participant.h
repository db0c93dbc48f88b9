#pragma once

#include "pool/call.h"
#include "pool/participant.h"

#include <forebay.h>

namespace forebay::capi {

// An adapter's transaction callbacks, for one of its resources.
class CallbackParticipant final : public pool::Participant {
public:
  CallbackParticipant(const forebay_adapter &table, void *resource)
      : table_(table), resource_(resource) {}

  // Throws if the adapter has only some of a set.
  static void check(const forebay_adapter &table);

  void begin(pool::Call &call, const std::string &xid) override;
  bool has_work(pool::Call & /*call*/) override { return true; }
  void commit(pool::Call &call) override;
  std::string prepare(pool::Call &call) override;
  bool finish(pool::Call &call, const std::string &xid, bool commit) override;
  Listing list_prepared(pool::Call &call) override;

  // Rolls back what is open. False if the resource still holds a prepared branch.
  bool end_borrow(pool::Call &call);

private:
  using Step = decltype(forebay_adapter::commit);

  // An empty `xid` is passed as NULL.
  void run(pool::Call &call, const char *name, Step step, const std::string &xid);
  std::string store() const { return table_.store != nullptr ? table_.store : ""; }

  const forebay_adapter &table_;
  void *resource_;
  enum class State { none, open, prepared } state_ = State::none;
  std::string xid_;
};

} // namespace forebay::capi
