#pragma once

#include "odbc/catalogue/objects.h"
#include "odbc/catalogue/temporaries.h"
#include "odbc/vendors/vendor.h"

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace forebay::odbc {

class Catalogues;

// The latest Objects, shared by the sessions that see the same ones. Any thread may use it.
class Catalogue {
public:
  explicit Catalogue(const Catalogues &owner);

  // Changes whenever `objects` does, and no two catalogues have the same. Read it first.
  uint64_t version() const { return version_.load(std::memory_order_acquire); }
  // Null while they are unknown.
  std::shared_ptr<const Objects> objects() const;

  bool is_due() const;
  // Asks the server, in autocommit mode. Throws only if the connection is lost: a server that
  // refuses the query leaves the objects unknown.
  void read(Link &link);

private:
  friend class Catalogues;

  std::shared_ptr<const Objects> build(const Block *rows) const;
  void publish(std::shared_ptr<const Objects> objects);

  const Catalogues &owner_;
  std::atomic<uint64_t> version_{0};

  // Guarded by one lock that all catalogues share, and that a fork holds.
  std::shared_ptr<const Objects> objects_;
  std::chrono::steady_clock::time_point read_at_;
  bool due_;
};

// A pool's catalogues, by viewpoint: what a session sees can depend on its login and its role.
class Catalogues {
public:
  Catalogues(const Vendor &vendor, const Settings &settings);

  std::shared_ptr<Catalogue> seen_from(const std::string &viewpoint);
  // The schema has changed, so the objects are unknown until a read that starts after this.
  void invalidate();

private:
  friend class Catalogue;

  const Vendor &vendor_;
  std::vector<Temporary> temporaries_; // those of `init_sql`

  // Guarded as above.
  std::unordered_map<std::string, std::shared_ptr<Catalogue>> by_viewpoint_;
  uint64_t changes_ = 0;
};

} // namespace forebay::odbc
