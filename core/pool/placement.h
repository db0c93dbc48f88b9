#pragma once

// How a pool with several nodes consults core/cluster.

#include "pool/endpoint.h"
#include "pool/error.h"
#include "pool/member.h"

namespace forebay::pool {

struct NodeTotals {
  int64_t borrows = 0; // as of the last tick
  int64_t opened = 0;
  int64_t connect_failures = 0;
};

// The engine's counts for one place that it connects to, under the pool's lock.
struct Node {
  using Listed = Chain<Member, &Member::in_node>;

  Endpoint endpoint;
  std::string name; // "host:port"
  // It belongs to an earlier Placement, so nobody is told what becomes of its members.
  bool retired = false;

  Listed listed_members; // on the shelf
  int64_t members = 0;   // of any kind
  int64_t staying = 0;   // counted, and not closing
  int64_t opening = 0;
  int64_t mending = 0;
  int64_t resting = 0;
  int64_t stuck = 0;
  NodeTotals totals;

  int64_t open() const { return staying - opening; }
  int64_t busy() const { return open() - resting; }
};

// Chooses nodes, and is told how they behave. Every call is made under the pool's lock.
class Placement {
public:
  Placement() = default;
  Placement(const Placement &) = delete;
  Placement &operator=(const Placement &) = delete;
  virtual ~Placement() = default;

  // `earlier` is the one that it replaces, if any.
  virtual void attach(State &pool, const Placement *earlier) = 0;
  // It is being replaced, and must never touch the pool again.
  virtual void detach() = 0;
  // The pool has no members now.
  virtual void restart_in_child() = 0;
  // At each tick; it schedules its own next.
  virtual void tend() = 0;

  // Where the next connect should go; null if none can be made now.
  virtual std::shared_ptr<Node> next_node() = 0;
  // An idle member of the group on the least busy node, now resting; or null for no preference.
  virtual Member *least_busy(Group &group) = 0;
  // True if it has sent the member, which has just come back, to be closed.
  virtual bool moves(Member &member) = 0;
  // Why no node can serve; empty if one may.
  virtual std::string why_none() const = 0;

  // The rest are about a member of one of its nodes.
  virtual Survey survey_for(const Member &member) const = 0;
  // It may shorten the task's deadlines.
  virtual void note_connect_begun(Member &member) = 0;
  virtual void note_connect_late(Member &member) = 0;
  // True if the node is to blame, not the login.
  virtual bool note_connect_failed(Member &member, const Error &error) = 0;
  virtual void note_connected(Member &member, const Findings &findings) = 0;
  virtual void note_checked(Member &member, const Findings &findings) = 0;
  virtual void note_lost(Member &member, const std::string &cause) = 0;
  virtual void note_doubt(Member &member) = 0;
};

} // namespace forebay::pool
