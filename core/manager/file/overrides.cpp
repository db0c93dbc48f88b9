#include "manager/file/overrides.h"

#include "manager/messages.h"
#include "pool/ascii.h"
#include "pool/text.h"

namespace forebay::manager {
namespace {

// In capitals, with "_" for whatever a shell would refuse.
std::string prefix_of(const PoolSection &pool) {
  std::string prefix = "FOREBAY_";
  for (const char c : ascii::lower(pool.name)) {
    prefix += ascii::is_letter(c) ? static_cast<char>(c - 'a' + 'A') : ascii::is_digit(c) ? c : '_';
  }
  return prefix + '_';
}

void replace(PoolSection &pool, Assignment assignment) {
  const auto is_secret = [](std::string_view name) { return name.starts_with("password"); };
  std::erase_if(pool.options, [&](const Assignment &old) {
    // `password` and `password_file` exclude each other, so either replaces the file's other too.
    const bool from_file = !old.place.starts_with("FOREBAY_");
    return old.name == assignment.name ||
           (from_file && is_secret(old.name) && is_secret(assignment.name));
  });
  pool.options.push_back(std::move(assignment));
}

} // namespace

std::vector<Remark> apply_overrides(std::vector<PoolSection> &pools,
                                    const Environment &environment) {
  std::map<std::string_view, const PoolSection *> taken;
  std::map<std::string_view, Remark> unknown;
  for (PoolSection &pool : pools) {
    const std::string prefix = prefix_of(pool);
    for (auto each = environment.lower_bound(prefix);
         each != environment.end() && each->first.starts_with(prefix); ++each) {
      const auto &[variable, value] = *each;
      std::string option;
      try {
        option = describe_option(ascii::lower(variable.substr(prefix.size()))).name;
      } catch (const Error &error) {
        unknown[variable] = {pool.name, text("{} is ignored: {}", variable, error.message)};
        continue;
      }
      if (option == "name") {
        continue;
      }
      if (const auto [first, is_new] = taken.emplace(variable, &pool); !is_new) {
        throw invalid(text("{}: {} could be for this pool or for the one at {}; rename one of them",
                           pool.place, variable, first->second->place));
      }
      replace(pool, {option, value, variable});
    }
  }
  std::vector<Remark> remarks;
  for (auto &[variable, remark] : unknown) {
    if (!taken.contains(variable)) {
      remarks.push_back(std::move(remark));
    }
  }
  return remarks;
}

} // namespace forebay::manager
