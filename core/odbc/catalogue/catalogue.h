#pragma once

#include "odbc/catalogue/objects.h"
#include "odbc/vendors/vendor.h"

#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace forebay::odbc {

// The latest Objects, shared by a pool's sessions. Any thread may use it.
class Catalogue {
public:
  Catalogue(const Vendor &vendor, const Settings &settings);

  // Changes whenever `objects` does. Read it first.
  uint64_t version() const { return version_.load(std::memory_order_acquire); }
  // Null while they are unknown.
  std::shared_ptr<const Objects> objects() const;

  // The schema has changed, so the objects are unknown until a read that starts after this.
  void invalidate();
  bool is_due() const;
  // Asks the server, in autocommit mode. Throws only if the connection is lost: a server that
  // refuses the query leaves the objects unknown.
  void read(Link &link);

private:
  std::shared_ptr<const Objects> build(const Block *rows) const;
  void publish(std::shared_ptr<const Objects> objects);

  const Vendor &vendor_;
  std::vector<std::string> temporary_tables_; // those of `init_sql`, whose rows are session state
  std::atomic<uint64_t> version_{1};

  // Guarded by one lock that all catalogues share, and that a fork holds.
  std::shared_ptr<const Objects> objects_;
  uint64_t changes_ = 0;
  bool due_ = false;
};

} // namespace forebay::odbc
