#include "pool/sites.h"

#include "pool/slot.h"

#include <deque>
#include <unordered_map>

namespace forebay::pool {
namespace {

constexpr size_t kMostSites = 65535;
constexpr size_t kLongestPlace = 512;

struct Sites {
  std::deque<std::string> names;
  std::unordered_map<std::string_view, uint32_t> numbers;
};

Sites &sites() {
  static auto *const table = new Sites;
  return *table;
}

} // namespace

uint32_t register_site(std::string_view place) {
  // The end of a path says the most.
  place.remove_prefix(place.size() - std::min(place.size(), kLongestPlace));
  const std::lock_guard lock(tables_mutex());
  auto &[names, numbers] = sites();
  if (const auto found = numbers.find(place); found != numbers.end()) {
    return found->second;
  }
  if (names.size() == kMostSites) {
    return 0;
  }
  names.emplace_back(place);
  return numbers[names.back()] = static_cast<uint32_t>(names.size());
}

std::string site_name(uint32_t site) {
  const std::lock_guard lock(tables_mutex());
  return site == 0 || site > sites().names.size() ? "" : sites().names[site - 1];
}

} // namespace forebay::pool
