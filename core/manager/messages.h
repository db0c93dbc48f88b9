#pragma once

// For refusals that help, and give no secret away.

#include "pool/error.h"

#include <span>
#include <string>
#include <string_view>

namespace forebay::manager {

inline Error invalid(std::string message) { return {FOREBAY_INVALID_ARGUMENT, std::move(message)}; }

// A connection string put in the wrong place must not reach a message, and nor must a megabyte.
bool can_quote(std::string_view written);

// `names` must not be empty.
std::string_view nearest(std::string_view written, std::span<const std::string_view> names);

// Runs `work`, and begins the message of what it throws with `place`, unless that is empty.
template <typename Work> auto at_place(const std::string &place, Work work) {
  try {
    return work();
  } catch (Error &error) {
    error.message.insert(0, place.empty() ? "" : place + ": ");
    throw;
  }
}

} // namespace forebay::manager
