// Which nodes are wanted: from the options, the program, discovery and DNS.

#include "cluster/cluster.h"
#include "pool/text.h"

namespace forebay::cluster {
namespace {

constexpr Duration kNameLifetime = std::chrono::seconds(5);

Address listed_as(const Peer &peer) { return {peer.endpoint.host, peer.endpoint.port}; }

} // namespace

void Cluster::set_nodes(std::vector<Address> nodes) {
  roster_.configured = std::move(nodes);
  roster_.added.clear();
  follow_roster();
}

void Cluster::node_up(const Address &address) {
  set_held(address, false);
  const auto known = peers_.find(address);
  if (!roster_.lists(address) && (known == peers_.end() || !known->second->listed)) {
    if (roster_.added.size() == kMostNodes && std::erase_if(roster_.added, [&](const Address &old) {
                                                return held_.contains(old);
                                              }) == 0) {
      throw Error(FOREBAY_LIMIT_EXCEEDED, text("a pool can have at most {} nodes", kMostNodes));
    }
    roster_.added.insert(address);
  }
  follow_roster();
  for (const auto &[number, peer] : peers_) {
    if (number == address || listed_as(*peer) == address) {
      welcome(*peer);
    }
  }
}

void Cluster::node_down(const Address &address, bool drain) {
  if (!roster_.lists(address) && !peers_.contains(address)) {
    throw Error(FOREBAY_NOT_FOUND,
                text("pool '{}' has no node {}", pool_->settings.name, to_text(address)));
  }
  set_held(address, true);
  for (const auto &[number, peer] : peers_) {
    if (number == address || listed_as(*peer) == address) {
      peer->held = true;
      evacuate(*peer, !drain);
    }
  }
  wake();
}

// A name stands for all of its addresses.
void Cluster::set_held(const Address &address, bool held) {
  if (held) {
    held_.insert(address);
    return;
  }
  held_.erase(address);
  for (const auto &[number, peer] : peers_) {
    if (number == address || listed_as(*peer) == address) {
      held_.erase(number);
      held_.erase(listed_as(*peer));
    }
  }
}

bool Cluster::is_held(const Address &address, const Peer &peer) const {
  return held_.contains(address) || held_.contains(listed_as(peer));
}

// Someone says that it is well, so its past is forgotten, and it is tried at once.
void Cluster::welcome(Peer &peer) {
  if (peer.health == Health::down || peer.severed) {
    peer.health = Health::untried;
    peer.reason.clear();
    peer.connects.clear();
  }
  peer.failures = peer.flaps = 0;
  peer.retry_at = {};
  peer.severed = false;
  outage_since_ = pool_->now;
}

void Cluster::follow_roster(bool fences) {
  const auto entries = roster_.entries();
  for (const auto &[address, entry] : entries) {
    std::shared_ptr<Peer> &peer = peers_[address];
    if (peer == nullptr) {
      peer = std::make_shared<Peer>();
      peer->lot = pool_->host.random();
    }
    peer->endpoint = {entry.listed_as.host, address.host, address.port};
    peer->name = entry.name;
    const bool was_discovered = std::exchange(peer->discovered, entry.discovered);
    const bool rejoined = entry.discovered && !was_discovered && peer->health == Health::down;
    if (!std::exchange(peer->listed, true) || rejoined) {
      welcome(*peer);
    } else if (was_discovered && !entry.discovered && peer->serves()) {
      doubt(*peer);
    }
    if (!std::exchange(peer->held, is_held(address, *peer)) && peer->held) {
      evacuate(*peer, false);
    }
  }
  for (const auto &[address, peer] : peers_) {
    if (!entries.contains(address) && std::exchange(peer->listed, false)) {
      peer->discovered = false;
      evacuate(*peer, fences);
    }
  }
  std::erase_if(held_, [&](const Address &address) {
    return !entries.contains(address) && !roster_.lists(address);
  });
  wake();
}

void Cluster::discover(Listing listing) {
  watch_warning_.clear();
  roster_.discovered = std::move(listing.nodes);
  follow_roster(listing.fences);
}

void Cluster::start_watch() {
  if (watch_ != nullptr || !settings_.uses_etcd()) {
    return;
  }
  const auto list = [visit = visitor()](Listing listing) {
    visit([&](Cluster &cluster) { cluster.discover(std::move(listing)); });
  };
  const auto log = [visit = visitor()](int32_t level, std::string message) {
    visit([&](Cluster &cluster) {
      cluster.watch_warning_ = level == FOREBAY_LOG_INFO ? "" : message;
      cluster.pool_->log(level, std::move(message));
    });
  };
  try {
    watch_ = world_.watch(settings_, {list, log});
  } catch (const Error &error) {
    if (std::exchange(watch_warning_, error.message) != error.message) {
      pool_->log(FOREBAY_LOG_WARNING, error.message); // it is tried again with each round of probes
    }
  }
}

void Cluster::resolve_names() {
  const Duration lifetime = any_sound() ? kNameLifetime : kProbeInterval / 2;
  for (std::string &name : roster_.take_due(pool_->now, lifetime)) {
    pool_->host.post([visit = visitor(), resolve = world_.resolve, name = std::move(name)] {
      std::vector<std::string> addresses;
      std::string failure;
      try {
        addresses = resolve(name);
      } catch (const std::exception &) {
        failure = current_error().message;
      }
      visit([&](Cluster &cluster) {
        if (cluster.roster_.note_resolved(name, addresses, failure, cluster.pool_->now)) {
          cluster.follow_roster();
        }
      });
    });
  }
}

} // namespace forebay::cluster
