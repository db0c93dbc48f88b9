#pragma once

#include "cpython.h"

#include <forebay.h>

#include <span>

namespace forebay::python {

// Calls forebay_connect on a thread of its own, so that this one can run signal handlers. If one
// raises, this gives FOREBAY_CANCELLED and no error, and the connect goes on without it.
int32_t connect_aside(const char *connection_string, std::span<const forebay_option> options,
                      const forebay_request &request, forebay_conn &conn, forebay_error **error);

} // namespace forebay::python
