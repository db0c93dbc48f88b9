#pragma once

#include <functional>
#include <vector>

namespace forebay::pool {

// Puts off this thread's waiter callbacks until the outermost Callbacks ends. So one made before a
// lock keeps them from running under it, and a callback that serves the next waiter does not
// recurse to the depth of the queue.
class Callbacks {
public:
  Callbacks();
  Callbacks(const Callbacks &) = delete;
  Callbacks &operator=(const Callbacks &) = delete;
  ~Callbacks();

  void add(std::function<void()> callback) { outermost_.due_.push_back(std::move(callback)); }

private:
  Callbacks &outermost_;
  std::vector<std::function<void()>> due_;
};

} // namespace forebay::pool
