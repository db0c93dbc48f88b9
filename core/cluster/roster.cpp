#include "cluster/roster.h"

#include <algorithm>

namespace forebay::cluster {

template <typename Visit> void Roster::each_listed(Visit visit) const {
  if (!discovery_replaces || discovered.empty()) {
    for (const Address &address : configured) {
      visit(address, false);
    }
  }
  for (const Address &address : added) {
    visit(address, false);
  }
  for (const Address &address : discovered) {
    visit(address, true);
  }
}

std::map<Address, Roster::Entry> Roster::entries() {
  std::map<Address, Entry> entries;
  auto earlier = std::exchange(hosts_, {});
  each_listed([&](const Address &listed, bool by_discovery) {
    hosts_.insert(earlier.extract(listed.host));
    const auto [place, is_new] = hosts_.try_emplace(listed.host);
    Host &host = place->second;
    if (is_new && is_numeric(listed.host)) {
      host = {.addresses = {listed.host}, .numeric = true};
    }
    for (const std::string &number : host.addresses) {
      const Address address{number, listed.port};
      if (entries.size() < kMostNodes || entries.contains(address)) {
        const Entry first{listed, to_text(host.addresses.size() == 1 ? listed : address)};
        entries.try_emplace(address, first).first->second.discovered |= by_discovery;
      }
    }
  });
  return entries;
}

bool Roster::lists(const Address &address) const {
  bool found = false;
  each_listed([&](const Address &listed, bool) { found = found || listed == address; });
  return found;
}

bool Roster::resolves_to(const Address &listed, const Address &number) const {
  const auto host = hosts_.find(listed.host);
  return listed.port == number.port && host != hosts_.end() &&
         std::ranges::count(host->second.addresses, number.host) > 0;
}

std::vector<std::string> Roster::take_due(Time now, Duration longest_age) {
  std::vector<std::string> due;
  for (auto &[name, host] : hosts_) {
    const bool is_old = host.resolved_at == Time{} || now - host.resolved_at >= longest_age;
    if (!host.numeric && is_old && !std::exchange(host.resolving, true)) {
      due.push_back(name);
    }
  }
  return due;
}

bool Roster::note_resolved(const std::string &name, std::vector<std::string> addresses,
                           std::string failure, Time now) {
  const auto found = hosts_.find(name);
  if (found == hosts_.end()) {
    return false;
  }
  Host &host = found->second;
  host.resolving = false;
  host.resolved_at = now;
  host.failure = std::move(failure);
  if (addresses.empty() || addresses == host.addresses) {
    return false;
  }
  host.addresses = std::move(addresses);
  return true;
}

void Roster::forget_look_ups() {
  for (auto &[name, host] : hosts_) {
    host.resolving = false;
  }
}

std::vector<std::string> Roster::failures() const {
  std::vector<std::string> failures;
  for (const auto &[name, host] : hosts_) {
    if (host.addresses.empty()) {
      failures.push_back(host.failure.empty() ? "the name " + name + " is being resolved"
                                              : host.failure);
    }
  }
  return failures;
}

} // namespace forebay::cluster
