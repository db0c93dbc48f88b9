#include "pool/labelling.h"

namespace forebay::pool {
namespace {

bool died_unused(Call &call) {
  call.arm_for_cleanup();
  const bool died = call.resource().died_unused();
  call.arm(kForever);
  return died;
}

} // namespace

Labels labels_of(Call &call) {
  while (!call.resource().labels.empty() && died_unused(call)) {
    call.replace_resource();
  }
  return call.resource().labels_as_set();
}

Labels unmatched_labels_of(Call &call) {
  const Labels held = labels_of(call);
  return lacking(call.labels_asked(), held);
}

bool look_at_once(uint64_t handle) {
  const Call call(handle);
  return call.resource().labels.empty() || call.resource().look_at_once();
}

} // namespace forebay::pool
