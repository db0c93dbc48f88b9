#include "pool/callbacks.h"

#include <utility>

namespace forebay::pool {
namespace {

constinit thread_local Callbacks *outermost = nullptr;

} // namespace

Callbacks::Callbacks() : outermost_(outermost == nullptr ? *this : *outermost) {
  outermost = &outermost_;
}

Callbacks::~Callbacks() {
  if (&outermost_ != this) {
    return;
  }
  while (!due_.empty()) {
    for (auto &callback : std::exchange(due_, {})) {
      std::exchange(callback, nullptr)();
    }
  }
  outermost = nullptr;
}

} // namespace forebay::pool
