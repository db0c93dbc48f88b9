#pragma once

#include <cstdint>

namespace forebay::python {

// The file and line of the Python code that is running, for `forebay_request.site`.
uint64_t calling_site();

} // namespace forebay::python
