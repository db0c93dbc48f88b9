#pragma once

#include "cpython.h"

#include <cstdint>

namespace forebay::python {

// The file and line of a frame, which may be null, for `forebay_request.site`.
uint64_t site_of(PyFrameObject *frame);

inline uint64_t calling_site() { return site_of(PyEval_GetFrame()); }
// That of whoever called the running Python function, for one of ours that borrows on its behalf.
uint64_t outer_site();

} // namespace forebay::python
