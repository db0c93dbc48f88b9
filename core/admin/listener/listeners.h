#pragma once

// The process's admin listeners, by handle.

#include "admin/audience.h"
#include "manager/options.h"

namespace forebay::admin {

uint64_t serve(std::span<const manager::Assignment> options);
// Oldest first.
std::vector<uint64_t> open_listeners();

struct Entrance {
  std::string url;
  std::string token;
};
// Throws FOREBAY_STALE_HANDLE.
Entrance entrance_of(uint64_t handle);

void close_listener(uint64_t handle);

// The processes that share the oldest listener, or else this one alone.
class Everyone final : public Audience {
public:
  std::vector<Answer> ask(const nlohmann::ordered_json &question, Duration patience) override;
};

} // namespace forebay::admin
