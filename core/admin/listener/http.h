#pragma once

// The listener's paths, and the guards before them.

#include "admin/audience.h"
#include "admin/listener/settings.h"
#include "admin/listener/socket.h"

#include <functional>

namespace forebay::admin {

struct Site {
  Settings settings; // with the token in use
  Audience &audience;
};

// Call it once before any request, on a thread of the host's.
void prepare_http();

// Answers one request, within its limits of size and time.
void serve_http(const Site &site, const Socket &socket, const std::function<void()> &heard);

} // namespace forebay::admin
