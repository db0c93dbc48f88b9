#include "cluster/etcd/keys.h"

#include "pool/ascii.h"
#include "pool/error.h"
#include "pool/text.h"

namespace forebay::cluster::etcd {

void Keys::put(std::string key, std::string value) {
  erase(key);
  bytes_ += key.size() + value.size();
  entries_.emplace(std::move(key), std::move(value));
  if (entries_.size() > kMostKeys || bytes_ > kMostBytes) {
    throw Error(FOREBAY_LIMIT_EXCEEDED,
                text("service has more than {} keys or {} MiB under it; choose a longer prefix",
                     kMostKeys, kMostBytes >> 20));
  }
}

void Keys::erase(const std::string &key) {
  if (const auto found = entries_.find(key); found != entries_.end()) {
    bytes_ -= key.size() + found->second.size();
    entries_.erase(found);
  }
}

std::string printable(std::string_view foreign) {
  constexpr size_t kLongest = 200;
  std::string shown(ascii::trim(foreign).substr(0, kLongest));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return ascii::is_control(c) || ascii::is_wide(c); },
      '?');
  return shown;
}

} // namespace forebay::cluster::etcd
