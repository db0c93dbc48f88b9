#include "cluster/etcd/watch.h"

#include "cluster/etcd/layouts.h"
#include "cluster/etcd/mirror.h"
#include "pool/ascii.h"
#include "pool/runtime.h"
#include "pool/text.h"

namespace forebay::cluster::etcd {
namespace {

using namespace std::chrono_literals;

// etcd sends an idle watch nothing, so only asking again tells that from a frozen member.
constexpr Duration kQuiet = 5s;
constexpr Duration kShortestPause = 50ms;
constexpr Duration kLongestPause = 5s;
// A watch that ends sooner counts toward the back-off, however it ends.
constexpr Duration kSteady = 1s;
constexpr size_t kLongestService = 1024;

// From half of `span` to all of it, so that processes which lost etcd together come back apart.
Duration jittered(Duration span) {
  return std::chrono::duration_cast<Duration>(span * (1 + pool::Runtime::instance().random()) / 2);
}

// The watch's thread. Like all of ours it blocks signals, so a write to a closed socket only fails.
class Follower {
public:
  Follower(Settings settings, Tidings tidings)
      : settings_(std::move(settings)), tidings_(std::move(tidings)), urls_(urls_of(settings_)),
        complaints_(urls_.size()) {}

  void run() {
    line.open();
    for (size_t setbacks = 0; !line.is_cut();) {
      const Time began = std::chrono::steady_clock::now();
      const Outcome outcome = follow();
      if (outcome != Outcome::unanswered && std::chrono::steady_clock::now() - began >= kSteady) {
        setbacks = 0;
        if (outcome == Outcome::renew) {
          continue;
        }
      }
      // Each member gets its turn before the pause grows.
      const size_t doublings = std::min<size_t>(setbacks++ / urls_.size(), 10);
      line.sleep(jittered(std::min(kShortestPause * (1 << doublings), kLongestPause)));
    }
    gateway_.reset();
    line.close();
  }

  Line line;

private:
  enum class Outcome { unanswered, broken, renew };

  Outcome follow() {
    Outcome outcome = Outcome::unanswered;
    try {
      if (!gateway_) {
        gateway_.emplace(settings_, urls_[current_], line);
      }
      mirror(*gateway_, prefix_of(settings_), jittered(kQuiet), [&](const Keys &keys) {
        // Only once the watch has spoken too, or one that etcd always cancels would fill the log.
        if (std::exchange(outcome, Outcome::broken) == Outcome::broken) {
          note_recovery();
        }
        report(read_nodes(settings_, keys));
      });
      return Outcome::renew;
    } catch (...) {
      gateway_.reset(); // the next one reads the certificates afresh
      line.rest();
      complain(current_error().message);
      current_ = (current_ + 1) % urls_.size();
      return outcome;
    }
  }

  void report(Reading reading) {
    for (const std::string &warning : reading.warnings) {
      if (!warnings_.contains(warning)) {
        tidings_.log(FOREBAY_LOG_WARNING, warning);
      }
    }
    warnings_ = std::move(reading.warnings);
    const bool changed = std::exchange(nodes_, reading.listing.nodes) != reading.listing.nodes;
    if (changed && !nodes_.empty()) {
      tidings_.list(std::move(reading.listing));
    }
  }

  void complain(const std::string &reason) {
    if (!line.is_cut() && std::exchange(complaints_[current_], reason) != reason) {
      tidings_.log(FOREBAY_LOG_WARNING,
                   text("cannot follow etcd at {}: {}", to_text(urls_[current_]), reason));
      in_trouble_ = true;
    }
  }

  void note_recovery() {
    if (std::exchange(in_trouble_, false)) {
      complaints_.assign(urls_.size(), "");
      warnings_.clear(); // those that still hold are again the pool's latest news
      tidings_.log(FOREBAY_LOG_INFO, text("following etcd at {}", to_text(urls_[current_])));
    }
  }

  const Settings settings_;
  const Tidings tidings_;
  const std::vector<Url> urls_;
  size_t current_ = 0;
  std::optional<Gateway> gateway_;

  // What has been said already.
  std::vector<Address> nodes_;
  std::set<std::string> warnings_;
  std::vector<std::string> complaints_; // for each member
  bool in_trouble_ = false;
};

class EtcdWatch final : public Watch {
public:
  EtcdWatch(const Settings &settings, Tidings tidings)
      : follower_(std::make_shared<Follower>(settings, std::move(tidings))) {
    if (!pool::start_thread("forebay-etcd", [follower = follower_] { follower->run(); })) {
      throw Error(FOREBAY_LIMIT_EXCEEDED, "cannot start a thread to follow etcd");
    }
  }
  ~EtcdWatch() override { follower_->line.cut(); }

  void forsake() noexcept override { follower_->line.forsake(); }

private:
  std::shared_ptr<Follower> follower_;
};

} // namespace

void check(const Settings &settings) {
  const auto require = [](bool holds, std::string_view message) {
    if (!holds) {
      throw Error(FOREBAY_INVALID_ARGUMENT, std::string(message));
    }
  };
  urls_of(settings);
  require(!ascii::trim(settings.service).empty(),
          "this discovery needs service: Patroni's scope, or the prefix of the keys in etcd");
  require(settings.service.size() <= kLongestService,
          text("service may have at most {} bytes", kLongestService));
  require(settings.discovery_user || !settings.discovery_password,
          "discovery_password needs discovery_user");
  require(settings.discovery_cert_file || !settings.discovery_key_file,
          "discovery_key_file needs discovery_cert_file");
}

std::unique_ptr<Watch> watch(const Settings &settings, Tidings tidings) {
  return std::make_unique<EtcdWatch>(settings, std::move(tidings));
}

} // namespace forebay::cluster::etcd
