// A connect goes to the emptiest node, and a borrow to the least busy. Where nodes are uneven,
// connections move one by one: each is closed before another opens, so there is always room. A node
// that is not known to be sound gets one connect at a time, which is its trial.

#include "cluster/cluster.h"
#include "pool/supply.h"
#include "pool/tasks.h"

#include <algorithm>

namespace forebay::cluster {
namespace {

// The moves to one node are spread over this, so that it meets no burst, however many processes
// hear of it at once.
constexpr Duration kMovingTime = std::chrono::seconds(1);
constexpr int64_t kMostMovesAtOnce = 2;
constexpr Duration kLookAgainAfter = std::chrono::milliseconds(5);
constexpr Duration kPatienceWithFirstAnswer = std::chrono::milliseconds(250);
// How far to search a node for a connection of the right login and labels.
constexpr int kMostLooks = 16;

} // namespace

struct Cluster::Imbalance {
  std::shared_ptr<Peer> target;
  int64_t connections = 0;
  int64_t nodes = 0;

  bool has_too_many(const Peer &peer) const {
    return peer.serves() && peer.staying - target->staying >= 2 &&
           peer.staying * nodes > connections;
  }
};

bool Cluster::may_try(const Peer &peer) const {
  return pool_->now >= peer.retry_at && !is_choked(peer) &&
         std::ranges::all_of(peer.connects, [&](const auto &entry) {
           return pool_->now - entry.second.began >= pool_->settings.connect_timeout;
         });
}

std::shared_ptr<Peer> Cluster::emptiest() const {
  const auto rank = [](const Peer &peer) {
    return std::tuple(!peer.doubted, peer.staying, peer.failures > 0, peer.retry_at, peer.lot);
  };
  const auto takes_one = [&](const Peer &peer) {
    return (peer.is_sound() && !is_choked(peer)) ||
           ((peer.wanted() || peer.doubted) && may_try(peer));
  };
  // Unless a borrower waits, a node's first answer is awaited: filling the others meanwhile would
  // open connections only to move them.
  const auto is_awaited = [&](const Peer &peer) {
    return peer.wanted() && peer.health == Health::untried && pool_->waiters.oldest() == nullptr &&
           std::ranges::any_of(peer.connects, [&](const auto &entry) {
             return pool_->now - entry.second.began < kPatienceWithFirstAnswer;
           });
  };
  const std::shared_ptr<Peer> *best = nullptr;
  for (const auto &[address, peer] : peers_) {
    if ((best == nullptr || rank(*peer) < rank(**best)) &&
        (takes_one(*peer) || is_awaited(*peer))) {
      best = &peer;
    }
  }
  return best != nullptr && takes_one(**best) ? *best : nullptr;
}

std::shared_ptr<pool::Node> Cluster::next_node() {
  std::shared_ptr<Peer> peer = emptiest();
  if (peer == nullptr) {
    schedule();
  }
  return peer;
}

pool::Member *Cluster::coldest_idle(Peer &peer) {
  pool::Member *member = peer.listed_members.back();
  while (member != nullptr && !pool_->shelf.hold(*member)) {
    member = peer.listed_members.back();
  }
  return member;
}

pool::Member *Cluster::least_busy(pool::Group &group) {
  for (;;) {
    Peer *best = nullptr;
    for (const auto &[address, peer] : peers_) {
      if (peer->listed_members.front() != nullptr && !peer->doubted &&
          (best == nullptr ||
           std::pair(peer->busy(), peer->turn) < std::pair(best->busy(), best->turn))) {
        best = peer.get();
      }
    }
    if (best == nullptr) {
      return nullptr;
    }
    pool::Member *member = best->listed_members.front();
    for (int looks = 0; member != nullptr && looks < kMostLooks;) {
      pool::Member *next = Peer::Listed::after(*member);
      if (member->group != &group) {
        ++looks;
      } else if (pool_->shelf.hold(*member)) {
        best->turn = ++turns_;
        return member;
      }
      member = next;
    }
    if (best->listed_members.front() != nullptr) {
      return nullptr;
    }
  }
}

// A thread keeps to the connection that it had last, so now and then it is made to choose again.
void Cluster::spread_borrows() {
  if (std::ranges::count_if(peers_, [](const auto &entry) { return entry.second->serves(); }) < 2) {
    return;
  }
  for (pool::Member *member : pool_->watched) {
    if (pool::is_in_use(*member) && !pool_->shelf.hold(*member)) {
      member->to_rest = true;
    }
  }
}

// With a login that is known to work, since a wrong one could lock an account.
bool Cluster::try_in_spare_room(const std::shared_ptr<Peer> &peer) {
  pool::State &pool = *pool_;
  const auto try_as = [&](pool::Identity &identity) {
    return identity.proven && pool.has_room(identity) && pool::may_log_in(pool, identity) &&
           pool::start_connect(pool, identity.clean(), peer) != nullptr;
  };
  return pool.has_room() && (try_as(*pool.groups.home().identity) ||
                             std::ranges::any_of(pool.members, [&](const pool::Member &member) {
                               return try_as(*member.group->identity);
                             }));
}

void Cluster::seek_answer(const std::shared_ptr<Peer> &peer) {
  pool::State &pool = *pool_;
  if (!pool.may_open_more() || try_in_spare_room(peer) || pool.closing + pool.owed > 0) {
    return;
  }
  if (pool::Member *idle = pool.shelf.least_recently_used()) {
    if (pool::may_log_in(pool, *idle->group->identity)) {
      move(*idle); // the next connect goes to a doubted node
    }
    return;
  }
  // Nothing may ever come back to make room, so just this once the pool goes past its limit. The
  // connection is closed as soon as it has answered.
  const auto hung = std::ranges::find(pool.members, peer, &pool::Member::node);
  if (peer->stalled && pool.now - peer->asked_at >= 2 * kProbeInterval &&
      hung != pool.members.end() && pool::may_log_in(pool, *hung->group->identity)) {
    if (pool::Member *scout = pool::start_connect(pool, hung->group->identity->clean(), peer)) {
      scout->heir_until = pool.now;
      pool::doom(pool, *scout);
    }
  }
}

// The imbalance, if it is time to move a connection.
std::optional<Cluster::Imbalance> Cluster::due_move() {
  pool::State &pool = *pool_;
  Imbalance imbalance{.target = emptiest()};
  for (const auto &[address, peer] : peers_) {
    if (peer->serves() || peer == imbalance.target) {
      imbalance.connections += peer->staying;
      ++imbalance.nodes;
    }
  }
  const auto has_too_many = [&](const auto &entry) {
    return imbalance.has_too_many(*entry.second);
  };
  const bool is_settled = pool.closing + pool.owed == 0 && moving_.empty();
  if (imbalance.target == nullptr || imbalance.target->doubted ||
      std::ranges::none_of(peers_, has_too_many)) {
    if (is_settled && pool.opening == 0) {
      next_move_ = kNever;
      is_ahead_ = false;
    }
    return std::nullopt;
  }
  pace_ = kMovingTime * imbalance.nodes / std::max(imbalance.connections, imbalance.nodes);
  if (next_move_ == kNever) {
    next_move_ = pool.now + std::chrono::round<Duration>(pace_ * pool.host.random());
  }
  if (pool.now < next_move_) {
    pool.schedule(next_move_);
    return std::nullopt;
  }
  if (!is_settled || pool.opening >= kMostMovesAtOnce) {
    pool.schedule(pool.now + (pool.now - next_move_ < pool::kTick ? kLookAgainAfter : pool::kTick));
    return std::nullopt;
  }
  return imbalance;
}

void Cluster::rebalance() {
  const auto imbalance = due_move();
  if (!imbalance) {
    return;
  }
  // No good connection is given up for a trial, if that can be helped.
  if (Peer &target = *imbalance->target;
      !target.is_sound() && try_in_spare_room(imbalance->target)) {
    target.tried_ahead = true;
    return;
  }
  for (const auto &[address, peer] : peers_) {
    pool::Member *idle = imbalance->has_too_many(*peer) ? coldest_idle(*peer) : nullptr;
    if (idle != nullptr && pool::may_log_in(*pool_, *idle->group->identity)) {
      move(*idle);
      return;
    }
  }
}

bool Cluster::moves(pool::Member &member) {
  if (pool_->now < next_move_ || pool_->host.exiting()) {
    return false;
  }
  const auto imbalance = due_move();
  if (!imbalance || !imbalance->has_too_many(peer_of(member)) ||
      (!imbalance->target->is_sound() && pool_->has_room(*member.group->identity)) ||
      !pool::may_log_in(*pool_, *member.group->identity)) {
    return false;
  }
  move(member);
  return true;
}

void Cluster::move(pool::Member &member) {
  pool::State &pool = *pool_;
  if (next_move_ != kNever) {
    next_move_ = std::max(next_move_, pool.now - pace_) + pace_;
    pool.schedule(std::max(next_move_, pool.now + kLookAgainAfter));
  }
  const std::optional<pool::Login> &login = member.group->identity->login;
  if (!std::exchange(is_ahead_, false)) {
    if (login) {
      moving_.push_back(*login);
    } else {
      ++pool.owed;
    }
  }
  pool::start_close(pool, member);
}

// The engine refills only the pool's own login.
void Cluster::reconnect_moved() {
  pool::State &pool = *pool_;
  for (; !moving_.empty(); moving_.pop_back()) {
    const pool::Login &login = moving_.back();
    pool::Group &group =
        pool.groups.find(pool::LoginView{login.user, login.password}, {}, pool.now);
    if (pool.has_room(*group.identity) && pool::may_connect(pool, *group.identity)) {
      pool::start_connect(pool, group);
    } else if (pool.closing > 0) {
      return;
    }
  }
}

} // namespace forebay::cluster
