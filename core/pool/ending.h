#pragma once

#include <array>
#include <cstdint>

namespace forebay::pool {

// Why a connection is closed. Of several causes, the first counts.
enum class Ending : uint8_t {
  idle,
  lifetime,
  lost,
  discarded, // by its borrower, or since a call on it was cut short
  unclean,   // it could not be reset
  refresh,
  purge,
  reconfigured,
  surplus,
  evicted, // to make room for another login or request
  node,    // a Placement's choice
  pool_closed,
};

inline constexpr std::array kEndingNames{"idle",    "lifetime", "lost",  "discarded",
                                         "unclean", "refresh",  "purge", "reconfigured",
                                         "surplus", "evicted",  "node",  "pool_closed"};

} // namespace forebay::pool
