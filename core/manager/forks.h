#pragma once

#include "manager/registry.h"

#include <mutex>
#include <pthread.h>

namespace forebay::manager {

// The process's one `State`, never destroyed, whose `mutex` a fork takes before the registry's and
// the runtime's locks. Call it from a constructor function too, so that no fork finds it half made.
template <typename State> State &guarded_over_forks() {
  static State *const state = [] {
    prepare_registry_for_forks();
    const auto unlock = [] { guarded_over_forks<State>().mutex.unlock(); };
    pthread_atfork([] { guarded_over_forks<State>().mutex.lock(); }, unlock, unlock);
    return new State;
  }();
  return *state;
}

} // namespace forebay::manager
