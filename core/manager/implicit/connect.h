#pragma once

// Pools that nobody opens: each is made by the first connect with its connection string.

#include "pool/request.h"

#include <forebay.h>

#include <span>

namespace forebay::manager {

// A connect's arguments, as the caller wrote them. No string, and no option's name, is null.
struct Spelling {
  const char *connection_string;
  std::span<const forebay_option> options;
};

// With no lock, of the connection that this thread had last. 0 if that is not to be had.
uint64_t connect_hinted(const Spelling &spelling, uint32_t site);

// Without `may_wait`, gives 0 where it would have to.
uint64_t connect(const Spelling &spelling, const pool::Request &request, bool may_wait);

} // namespace forebay::manager
