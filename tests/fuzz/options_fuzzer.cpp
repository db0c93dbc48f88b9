#include "manager/duration.h"
#include "manager/options.h"
#include "pool/error.h"
#include "pool/text.h"
#include "property.h"

using namespace forebay;
using namespace forebay::manager;
using namespace std::chrono_literals;

namespace {

void check_duration(std::string_view written) {
  const std::optional<Duration> span = parse_duration(written);
  require(parse_duration(text(" {}\n", written)) == span, "spaces round a duration change nothing");
  if (!span) {
    return;
  }
  require(*span >= 0s, "no duration is negative");
  if (*span != kForever) {
    const auto whole = std::chrono::floor<std::chrono::milliseconds>(*span % 24h);
    require(parse_duration(text("{}ms", whole.count())) == whole, "milliseconds are read exactly");
  }
}

// A line for each: its first byte picks an option, or else is part of an unknown name.
std::vector<Assignment> assignments_in(std::string_view input) {
  std::vector<Assignment> changes = {{"connection_string", "DSN=app"}};
  while (!input.empty()) {
    const std::string_view line = input.substr(0, input.find('\n', 1));
    input.remove_prefix(std::min(line.size() + 1, input.size()));
    const size_t pick = static_cast<unsigned char>(line[0]) % (describe_options().size() + 1);
    if (pick == describe_options().size()) {
      changes.push_back({std::string(line)});
    } else {
      changes.push_back({describe_options()[pick].name, std::string(line.substr(1))});
    }
  }
  return changes;
}

void check_settings(const pool::Settings &pool) {
  require(0 <= pool.min_size && pool.min_size <= pool.max_size && pool.max_size >= 1 &&
              0 <= pool.prewarm && pool.prewarm <= pool.max_size,
          "sizes are in order");
  require(pool.reap_fraction >= 0 && pool.reap_fraction <= 1, "the fraction is one");
  for (const Duration span : {pool.idle_timeout, pool.reap_interval, pool.max_lifetime,
                              pool.keepalive, pool.validation_timeout, pool.connect_timeout,
                              pool.query_timeout, pool.leak_warning, pool.abandon_timeout}) {
    require(span >= 1ms, "nothing spins or times out at once");
  }
}

} // namespace

void check_properties(std::string_view input) {
  check_duration(input);
  const std::vector<Assignment> changes = assignments_in(input);
  Options options;
  try {
    options = options.with(changes);
  } catch (const Error &error) {
    require(error.status == FOREBAY_INVALID_ARGUMENT && error.message.size() < 300,
            "a refusal is a short invalid argument");
    return;
  }
  check_settings(options.pool());
  require(options.with(changes).odbc() == options.odbc(), "the same changes again change nothing");
}
