#pragma once

// What the listener's paths and the plain calls give, from the answers of all processes.

#include "admin/audience.h"

#include <string>

namespace forebay::admin {

struct Reply {
  int code = 200;
  std::string body;
  std::string content_type = "application/json";
};

Reply readiness(Audience &audience);
Reply metrics(Audience &audience);
Reply status(Audience &audience);
// As JSON.
std::string advice_for(uint64_t pool);

// For a path that begins with /api/. Throws a Refusal or an Error.
Reply call_api(Audience &audience, std::string_view method, std::string_view path,
               std::string_view body);

} // namespace forebay::admin
