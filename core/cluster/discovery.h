#pragma once

// How a cluster learns of nodes from outside its own connections.

#include "cluster/settings.h"

#include <functional>
#include <memory>

namespace forebay::cluster {

struct Listing {
  std::vector<Address> nodes; // never empty, and at most kMostNodes
  // A node that has left the list must not finish its work, as a primary that has been replaced.
  bool fences = false;
};

// These are called on the watch's thread, one at a time. They take the pool's lock, and do nothing
// once the pool has let go of the watch.
struct Tidings {
  std::function<void(Listing)> list;
  // A warning is also given as the reason why a pool has no nodes yet.
  std::function<void(int32_t level, std::string message)> log;
};

// It is made and destroyed under the pool's lock, so neither may block or wait for its thread.
class Watch {
public:
  Watch() = default;
  Watch(const Watch &) = delete;
  Watch &operator=(const Watch &) = delete;
  virtual ~Watch() = default;

  // In a forked child, which has not got its thread: closes what the child inherited, telling no
  // server. The object is then never touched again.
  virtual void forsake() noexcept = 0;
};

// Tests replace both.
struct World {
  std::function<std::vector<std::string>(const std::string &host)> resolve = cluster::resolve;
  std::function<std::unique_ptr<Watch>(const Settings &, Tidings)> watch;
};

} // namespace forebay::cluster
