#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

namespace forebay::cluster::etcd {

inline constexpr size_t kMostKeys = 10'000;
// Of one message from etcd, and of the keys and values that are kept.
inline constexpr size_t kMostBytes = size_t{8} << 20;

// Our copy of what is under a prefix, by whole key.
class Keys {
public:
  using Entries = std::map<std::string, std::string, std::less<>>;

  // Throws FOREBAY_LIMIT_EXCEEDED.
  void put(std::string key, std::string value);
  void erase(const std::string &key);
  const Entries &entries() const { return entries_; }

private:
  Entries entries_;
  size_t bytes_ = 0;
};

// Text from etcd, made fit for a message: short, on one line, and ASCII.
std::string printable(std::string_view foreign);

} // namespace forebay::cluster::etcd
