#pragma once

#include "pool/pool.h"

#include <forebay.h>

namespace forebay::capi {

// `request` may be NULL.
pool::Request request_of(const forebay_request *request);

} // namespace forebay::capi
