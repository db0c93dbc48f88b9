#pragma once

// What the manager adds to a borrow: principals, and setting up the labels that it lacks.

#include "manager/options.h"
#include "pool/request.h"

#include <functional>
#include <memory>

namespace forebay::manager {

// Without `may_wait`, gives 0 where it would have to.
uint64_t borrow_from(uint64_t pool, const pool::Request &request, bool may_wait);
// Borrows and takes the first look at the labels, or gives 0 if either would have to wait.
uint64_t borrow_and_look(uint64_t pool, pool::Request request, bool needs_every_label);

// Never changed once it is shared, so borrowers use it under no lock.
struct BorrowPolicy {
  std::shared_ptr<const Options> options;
  std::function<std::optional<pool::Login>(const char *principal)> map_principal;
  std::function<void(uint64_t conn, const pool::Labels &unmatched)> set_up_labels;

  // Throws FOREBAY_LOGIN_REFUSED if nothing maps it.
  pool::Login login_of(const char *principal) const;

  // Has `set_up_labels`, if there is one, complete a new borrow. If it throws, the borrow has
  // ended.
  void complete(uint64_t conn) const;
};

} // namespace forebay::manager
