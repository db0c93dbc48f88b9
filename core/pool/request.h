#pragma once

#include "pool/labels.h"
#include "pool/time.h"

#include <memory>

namespace forebay::pool {

// Neither holds a NUL. An empty password is none.
struct LoginView {
  std::string_view user;
  std::string_view password;
};

// What a borrower asks for. The texts need only last for the call.
struct Request {
  std::optional<Duration> timeout; // empty: the pool's
  uint32_t site = 0;
  std::optional<LoginView> login;    // empty: the pool's own
  std::span<const LabelView> labels; // sorted by name, each name once
  std::shared_ptr<void> info;        // for the adapter
  bool needs_every_label = false;    // only for `try_acquire`
};

} // namespace forebay::pool
