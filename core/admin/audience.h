#pragma once

#include "pool/time.h"

#include <nlohmann/json_fwd.hpp>

#include <vector>

namespace forebay::admin {

struct Answer;

// Those to whom a question can be put: see questions.h.
class Audience {
public:
  virtual ~Audience() = default;

  // This process answers first. Each other has `patience` to begin its reply.
  virtual std::vector<Answer> ask(const nlohmann::ordered_json &question, Duration patience) = 0;
};

} // namespace forebay::admin
