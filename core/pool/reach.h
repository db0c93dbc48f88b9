#pragma once

// Whether a pool can reach its server. One with nodes leaves the verdict to its Placement.

#include "pool/error.h"
#include "pool/time.h"

#include <string>

namespace forebay::pool {

struct State;

struct Reach {
  Time answered_at{}; // by a connect or a check
  Time probed_at{};
  // These last until the next answer.
  Time asked_at = kNever;
  bool lost_one = false;
  std::string failure; // of the latest connect
};

void note_server_answer(State &pool);

// Checks an idle connection, or else opens one, unless the server has just answered. It lends
// nothing, and does not wait. True while an answer is awaited that may soon come.
bool probe_server(State &pool);

// Empty if the server can be reached, as far as is known.
std::string why_unreachable(const State &pool);

} // namespace forebay::pool
