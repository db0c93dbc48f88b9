#pragma once

// Whatever is asked of the pools is a question, {"about": ...}, which each process answers for
// itself.

#include "admin/audience.h"
#include "admin/json.h"

namespace forebay::admin {

struct Answer {
  int pid = 0;
  Json reply; // {"value"}, or {"code", "error"}; null if the process was silent
};

Json reply_to(const Json &question);
// With this process's answer alone.
std::vector<Answer> ask_alone(const Json &question);

} // namespace forebay::admin
