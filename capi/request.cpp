#include "request.h"

#include "entry.h"
#include "pool/sites.h"

using namespace forebay;
using namespace forebay::capi;

namespace {

constexpr forebay_request kDefaults{.timeout_ms = FOREBAY_POOL_DEFAULT};

} // namespace

pool::Request capi::request_of(const forebay_request *request) {
  if (request == nullptr) {
    return {};
  }
  const forebay_request given = read_struct(request, kDefaults, "request");
  return {.timeout = timeout_of(given.timeout_ms), .site = static_cast<uint32_t>(given.site)};
}

void forebay_request_init(forebay_request *request, size_t struct_size) {
  init_struct(request, kDefaults, struct_size);
}

uint64_t forebay_site_register(const char *place) {
  uint64_t site = 0;
  guarded(nullptr, [&] { site = pool::register_site(&required(place, "place")); });
  return site;
}
