#include "property.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>

void require(bool holds, const char *property) {
  if (!holds) {
    std::fprintf(stderr, "does not hold: %s\n", property);
    std::abort();
  }
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  check_properties({reinterpret_cast<const char *>(data), size});
  return 0;
}
