#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

// Each fuzzer defines this.
void check_properties(std::string_view input);

inline void require(bool holds, const char *property) {
  if (!holds) {
    std::fprintf(stderr, "does not hold: %s\n", property);
    std::abort();
  }
}

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers): libFuzzer's entry
// point
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  check_properties({reinterpret_cast<const char *>(data), size});
  return 0;
}
