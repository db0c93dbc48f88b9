#include "entry.h"
#include "pool/runtime.h"

using namespace forebay;
using namespace forebay::capi;

const char *forebay_version(void) { return FOREBAY_VERSION; }

void forebay_set_log_callback(forebay_log_callback callback, void *context,
                              forebay_destructor destructor) {
  guarded(nullptr, [&] {
    const auto owned = own(context, destructor);
    pool::Events::Listener listener;
    if (callback != nullptr) {
      listener = [callback, owned](const pool::Event &event) {
        callback(owned.get(), event.level, event.pool.c_str(), event.message.c_str());
      };
    }
    pool::Runtime::instance().listen(std::move(listener));
  });
}
