// Asking nodes how they are, and what follows when one says nothing. A node that is slow to answer
// is doubted: its connections are checked before they are lent, and a fresh one is tried. Work in
// flight is cut only when old and new connections have both been silent for `validation_timeout`.

#include "cluster/cluster.h"
#include "pool/tasks.h"
#include "pool/text.h"

#include <algorithm>
#include <unordered_map>

namespace forebay::cluster {
namespace {

constexpr Duration kLeastLoginPatience = std::chrono::seconds(2);
// Long queries look like silence, so a node that has them is asked less and less often.
constexpr Duration kLongestStallPause = std::chrono::seconds(30);

struct Activity {
  uint64_t pulse = 0;
  bool in_call = false;
  pool::Member *lent = nullptr;
};

std::unordered_map<const pool::Node *, Activity> activity_by_node(const pool::State &pool) {
  using namespace pool::word;
  std::unordered_map<const pool::Node *, Activity> all;
  for (pool::Member *member : pool.watched) {
    if (pool::is_in_use(*member)) {
      const uint64_t seen = member->slot->word;
      Activity &activity = all[member->node.get()];
      activity.pulse += seen & (kGeneration | kCalls | kInCall);
      activity.in_call = activity.in_call || (seen & kInCall) != 0;
      activity.lent = activity.lent == nullptr || !member->suspect ? member : activity.lent;
    }
  }
  return all;
}

} // namespace

Duration Cluster::login_patience(const Peer &peer) const {
  return std::max(kLeastLoginPatience, 3 * peer.login_time);
}

void Cluster::probe() {
  pool::State &pool = *pool_;
  auto activities = activity_by_node(pool);
  for (const auto &[address, shared] : peers_) {
    Peer &peer = *shared;
    const Activity &activity = activities[&peer];
    const bool is_still = std::exchange(peer.pulse, activity.pulse) == activity.pulse;
    if (pool::Member *idle = coldest_idle(peer); idle != nullptr && peer.serves()) {
      peer.asked_at = std::min(peer.asked_at, pool.now);
      pool::start_check(pool, *idle, idle->group);
    } else if (activity.lent != nullptr) {
      activity.lent->suspect = true; // so it is checked when it comes back
      pool.shelf.hold(*activity.lent);
    }
    judge_stall(peer, is_still, activity.in_call);
  }
}

void Cluster::judge_stall(Peer &peer, bool is_still, bool in_call) {
  const Time now = pool_->now;
  peer.stalled = is_still && in_call && !peer.severed;
  if (!peer.stalled) {
    peer.stall_pause = kProbeInterval;
    peer.next_stall_look = {};
  } else if (peer.asked_at == kNever && now >= peer.next_stall_look) {
    peer.asked_at = now - kProbeInterval;
    peer.stall_pause = std::min(2 * peer.stall_pause, kLongestStallPause);
    peer.next_stall_look = now + peer.stall_pause;
  }
  const Duration patience = std::max(pool_->settings.validation_timeout, login_patience(peer));
  const bool old_ones_silent = is_still && (in_call || peer.mending > 0 || peer.lost_one);
  if (peer.doubted && peer.connect_late && old_ones_silent && now - peer.asked_at >= patience) {
    fall(peer, text("it has been silent for {}", describe(now - peer.asked_at)));
    evacuate(peer, true);
  }
}

void Cluster::follow_silence(Peer &peer) {
  if (!peer.doubted && peer.asked_at != kNever && pool_->now - peer.asked_at >= kProbeInterval) {
    doubt(peer);
  }
}

void Cluster::doubt(Peer &peer) {
  pool::State &pool = *pool_;
  if (std::exchange(peer.doubted, true)) {
    return;
  }
  peer.asked_at = std::min(peer.asked_at, pool.now);
  peer.retry_at = {};
  for (pool::Member &member : pool.members) {
    if (member.node.get() == &peer && member.resource != nullptr) {
      member.suspect = true;
      if (pool.shelf.hold(member)) {
        pool::start_check(pool, member, nullptr);
      }
    }
  }
  // If one of those answers, which takes a moment, no connect is needed.
  if (peer.mending > 0 && peer.asked_at == pool.now) {
    peer.retry_at = pool.now + kProbeInterval / 100;
  }
  wake();
}

} // namespace forebay::cluster
