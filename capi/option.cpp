#include "option.h"

#include "entry.h"

using namespace forebay;
using namespace forebay::capi;
using manager::optional_text;

namespace {

constexpr size_t kMostOptions = 250'000;

forebay_pool_config default_config() {
  const pool::Settings defaults = manager::Options().pool();
  return {.min_size = static_cast<int32_t>(defaults.min_size),
          .max_size = static_cast<int32_t>(defaults.max_size),
          .timeout_ms = defaults.timeout / std::chrono::milliseconds(1)};
}

} // namespace

namespace forebay::capi {

std::span<const forebay_option> options_of(const forebay_option *options, size_t count) {
  if (count > kMostOptions) {
    throw Error(FOREBAY_LIMIT_EXCEEDED, text("{} options are more than {}", count, kMostOptions));
  }
  for (size_t index = 0; index < count; ++index) {
    required((&required(options, "options"))[index].name, "an option's name");
  }
  return {options, count};
}

std::vector<manager::Assignment> assignments_of(const forebay_option *options, size_t count) {
  std::vector<manager::Assignment> assignments;
  for (const auto &[name, value] : options_of(options, count)) {
    assignments.push_back({name, optional_text(value)});
  }
  return assignments;
}

std::vector<manager::Assignment> assignments_of(const forebay_pool_config *config) {
  const forebay_pool_config given = read_struct(config, default_config(), "config");
  std::optional<std::string> timeout;
  if (const auto span = timeout_of(given.timeout_ms)) {
    timeout = span == kForever ? "-1" : text("{}ms", given.timeout_ms);
  }
  std::vector<manager::Assignment> assignments{
      {"connection_string", optional_text(given.connection_string)},
      {"name", optional_text(given.name)},
      {"user", optional_text(given.user)},
      {"password", optional_text(given.password)},
      {"min_size", std::to_string(given.min_size)},
      {"max_size", std::to_string(given.max_size)},
      {"timeout", timeout}};
  for (auto &named : assignments_of(given.options, given.option_count)) {
    assignments.push_back(std::move(named));
  }
  return assignments;
}

} // namespace forebay::capi

void forebay_pool_config_init(forebay_pool_config *config, size_t struct_size) {
  guarded(nullptr, [&] { init_struct(config, default_config(), struct_size); });
}

size_t forebay_option_count(void) { return manager::describe_options().size(); }

int32_t forebay_option_describe(size_t index, forebay_option_info *info, forebay_error **error) {
  return guarded(error, [&] {
    const auto options = manager::describe_options();
    if (index >= options.size()) {
      throw Error(FOREBAY_INVALID_ARGUMENT,
                  text("`index` is {}, and there are {} options", index, options.size()));
    }
    const auto &[name, type, default_value, range, help] = options[index];
    write_struct(info, {0, name, type, default_value, range, help}, "info");
  });
}
