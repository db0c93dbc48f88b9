#pragma once

#include "pool/time.h"

#include <cstdint>
#include <functional>
#include <string>

namespace forebay::pool {

// What a pool needs of the world. The real one is in runtime.h; tests bring a fake clock and run
// the jobs by hand. All of these are called under a pool's lock, so none may block or call back.
class Host {
public:
  Host() = default;
  Host(const Host &) = delete;
  Host &operator=(const Host &) = delete;
  virtual ~Host() = default;

  virtual Time now() = 0;
  // From 0 up to 1.
  virtual double random() = 0;
  // Runs `job` on a worker, without waiting for other jobs.
  virtual void post(std::function<void()> job) = 0;
  // Some pool wants its `tick` at this time.
  virtual void wake_at(Time when) = 0;
  virtual void log(int32_t level, const std::string &pool, std::string message) = 0;
  // Runs a user's callback, in order with the log's.
  virtual void announce(std::function<void()> callback) = 0;
  // Once the process is exiting, pools start only the work that a caller waits for.
  virtual bool exiting() = 0;
};

} // namespace forebay::pool
