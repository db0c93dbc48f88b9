#include "pool/labelling.h"

namespace forebay::pool {

Labels labels_of(Call &call) {
  while (!call.resource().labels.empty() && call.resource().died_unused()) {
    call.replace_resource();
  }
  return call.resource().labels_as_set();
}

Labels unmatched_labels_of(Call &call) {
  const Labels held = labels_of(call);
  return lacking(call.labels_asked(), held);
}

} // namespace forebay::pool
