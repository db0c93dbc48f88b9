#pragma once

#include "cluster/address.h"
#include "pool/placement.h"

#include <map>

namespace forebay::cluster {

enum class Health { untried, up, down };

// All that a cluster knows of one node. Whether it is wanted and whether it is healthy are kept
// apart: the first is what we were told, and the second what we have seen.
struct Peer : pool::Node {
  bool listed = false;
  bool discovered = false;
  bool held = false; // by node_down
  Health health = Health::untried;
  std::string reason;   // for its health
  bool severed = false; // its lent connections were cut
  int32_t announced = FOREBAY_NODE_UNTRIED;

  struct Connect {
    Time began;
    bool waits_for_role;
  };
  std::map<const pool::Member *, Connect> connects; // in flight
  Duration login_time{};                            // of the latest that was answered
  int failures = 0;                                 // of connects, in a row
  bool unfit = false;                               // which is why the last one failed
  bool connect_late = false;                        // or this is
  Time failing_since{};
  Time retry_at{};
  Time up_since{};
  int flaps = 0;

  // These last until its next answer.
  Time asked_at = kNever;
  bool doubted = false;
  bool lost_one = false;

  // Its borrowers' calls, as of the last round of probes.
  uint64_t pulse = 0;
  bool stalled = false; // some were running, and none had begun or ended since the round before
  Duration stall_pause{};
  Time next_stall_look{};

  double lot = 0;           // breaks ties, differently in each process
  uint64_t turn = 0;        // when it was last chosen for a borrow
  bool tried_ahead = false; // by a connect that took the place of no other

  bool wanted() const { return listed && !held; }
  bool serves() const { return wanted() && health == Health::up; }
  bool is_sound() const { return serves() && !doubted && failures == 0; }
};

inline Peer &peer_of(const pool::Member &member) { return static_cast<Peer &>(*member.node); }

} // namespace forebay::cluster
