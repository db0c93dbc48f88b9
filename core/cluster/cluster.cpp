#include "cluster/cluster.h"

#include "pool/dispatch.h"
#include "pool/text.h"

#include <algorithm>

namespace forebay::cluster {
namespace {

constexpr size_t kMostReasons = 5;

int32_t state_of(const Peer &peer) {
  if (!peer.wanted()) {
    return peer.open() > 0 && !peer.severed ? FOREBAY_NODE_DRAINING : FOREBAY_NODE_DOWN;
  }
  if (peer.health == Health::untried) {
    return FOREBAY_NODE_UNTRIED;
  }
  return peer.health == Health::up ? FOREBAY_NODE_UP : FOREBAY_NODE_DOWN;
}

std::string reason_of(const Peer &peer) {
  if (peer.wanted()) {
    return peer.reason;
  }
  return peer.held ? "it was taken out by node_down" : "it is no longer listed";
}

const char *in_words(int32_t state) {
  if (state == FOREBAY_NODE_UP) {
    return "up";
  }
  return state == FOREBAY_NODE_DOWN ? "down" : "draining";
}

} // namespace

Cluster::Cluster(Settings settings, World world)
    : settings_(std::move(settings)), world_(std::move(world)) {
  roster_.configured = settings_.nodes;
  roster_.discovery_replaces = settings_.uses_etcd();
}

void Cluster::attach(pool::State &pool, const pool::Placement *earlier) {
  pool_ = &pool;
  if (earlier != nullptr) {
    inherit(static_cast<const Cluster &>(*earlier));
  }
  outage_since_ = pool.now;
  next_probe_ = pool.now + jittered(kProbeInterval);
  follow_roster();
}

void Cluster::detach() {
  for (const auto &[address, peer] : peers_) {
    peer->retired = true;
  }
  watch_.reset();
  pool_ = nullptr;
}

void Cluster::restart_in_child() {
  if (watch_ != nullptr) {
    watch_.release()->forsake();
  }
  roster_.forget_look_ups();
  moving_.clear();
  is_ahead_ = false;
  for (const auto &[address, peer] : peers_) {
    static_cast<pool::Node &>(*peer) = {peer->endpoint, peer->name};
    peer->connects.clear();
    peer->tried_ahead = false;
    peer->lot = pool_->host.random();
    note_answer(*peer);
  }
}

void Cluster::tend() {
  start_watch();
  resolve_names();
  if (pool_->now >= next_probe_) {
    next_probe_ = pool_->now + kProbeInterval;
    probe();
  }
  reconnect_moved();
  for (const auto &[address, peer] : peers_) {
    follow_silence(*peer);
    if (peer->doubted && may_try(*peer)) {
      seek_answer(peer);
    }
    announce(*peer);
  }
  std::erase_if(peers_, [](const auto &entry) {
    return !entry.second->listed && entry.second->members == 0;
  });
  rebalance();
  spread_borrows();
  schedule();
}

void Cluster::schedule() {
  const bool watch_is_due = watch_ == nullptr && settings_.uses_etcd() && watch_warning_.empty();
  Time next = watch_is_due ? pool_->now : next_probe_;
  for (const auto &[address, peer] : peers_) {
    next = peer->retry_at > pool_->now ? std::min(next, peer->retry_at) : next;
  }
  // An exiting pool is not tended, and would be ticked without end.
  pool_->schedule(pool_->host.exiting() ? kNever : next);
}

Cluster::Visit Cluster::visitor() {
  return [weak_pool = pool_->weak_from_this(), weak = weak_from_this()](const auto &work) {
    const auto pool = weak_pool.lock();
    const auto cluster = weak.lock();
    if (pool != nullptr && cluster != nullptr) {
      const pool::Lock lock(*pool);
      if (cluster->pool_ != nullptr && !pool->closed) {
        work(*cluster);
        pool::dispatch(*pool);
      }
    }
  };
}

void Cluster::announce(Peer &peer) {
  const int32_t state = state_of(peer);
  if (state == FOREBAY_NODE_UNTRIED || std::exchange(peer.announced, state) == state) {
    return;
  }
  const std::string reason = reason_of(peer);
  pool_->log(
      state == FOREBAY_NODE_DOWN && peer.wanted() ? FOREBAY_LOG_WARNING : FOREBAY_LOG_INFO,
      text("node {} is {}{}{}", peer.name, in_words(state), reason.empty() ? "" : ": ", reason));
  if (pool_->node_listener != nullptr) {
    pool_->host.announce([listener = pool_->node_listener, name = peer.name, state, reason] {
      (*listener)(name, state, reason);
    });
  }
}

bool Cluster::any_sound() const {
  return std::ranges::any_of(peers_, [](const auto &entry) { return entry.second->is_sound(); });
}

std::string Cluster::why_none() const {
  std::vector<std::string> reasons = roster_.failures();
  for (const auto &[address, peer] : peers_) {
    if (peer->wanted() && peer->health != Health::down) {
      return "";
    }
    if (peer->listed && reasons.size() < kMostReasons) {
      reasons.push_back(text("{}: {}", peer->name, reason_of(*peer)));
    }
  }
  reasons.resize(std::min(reasons.size(), kMostReasons));
  if (!watch_warning_.empty()) {
    reasons.push_back(watch_warning_);
  }
  std::string all = reasons.empty() ? "discovery has found no node yet" : "no node can serve";
  for (const std::string &reason : reasons) {
    all += "\n  " + reason;
  }
  return all;
}

std::vector<NodeReport> Cluster::report() const {
  std::map<const pool::Node *, int64_t> in_use;
  for (const pool::Member *member : pool_->watched) {
    in_use[member->node.get()] += pool::is_in_use(*member) ? 1 : 0;
  }
  std::vector<NodeReport> reports;
  for (const auto &[address, peer] : peers_) {
    if (peer->listed || peer->open() > 0) {
      reports.push_back({peer->name, reason_of(*peer), state_of(*peer), peer->open(),
                         in_use[peer.get()], peer->totals});
    }
  }
  return reports;
}

} // namespace forebay::cluster
