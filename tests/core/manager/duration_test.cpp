#include "manager/duration.h"

#include <gtest/gtest.h>

namespace forebay::manager {
namespace {

using namespace std::chrono_literals;

TEST(Duration, IsReadAsPeopleAndProgramsWriteIt) {
  const std::pair<std::string_view, Duration> cases[] = {{"500ms", 500ms},
                                                         {"30 s", 30s},
                                                         {" 10MIN\n", 10min},
                                                         {"1h", 1h},
                                                         {"2 days", 48h},
                                                         {"5m", 5min},
                                                         {"3 secs", 3s},
                                                         {"250us", 250us},
                                                         {"7", 7s},
                                                         {"0.3", 300ms},
                                                         {".5s", 500ms},
                                                         {"1e-05", 10us},
                                                         {"1e+3", 1000s},
                                                         {"0", 0s},
                                                         {"-0.0", 0s},
                                                         {"1e-30", 1ns},
                                                         {"off", kForever},
                                                         {"inf", kForever},
                                                         {"-1", kForever},
                                                         {"-1.0", kForever},
                                                         {"-1ms", kForever},
                                                         {"1e300", kForever},
                                                         {"9223372036854775807ms", kForever}};
  for (const auto &[written, wanted] : cases) {
    EXPECT_EQ(parse_duration(written), wanted) << written;
  }
}

TEST(Duration, RefusesTheRest) {
  for (const std::string_view written : {"", "s", "soon", "-2", "-0.5", "-inf", "nan", "1 2",
                                         "1h30m", "5 mss", "1,5", "0x10", "5 years"}) {
    EXPECT_EQ(parse_duration(written), std::nullopt) << written;
  }
}

} // namespace
} // namespace forebay::manager
