#pragma once

#include "cluster/address.h"
#include "pool/time.h"

#include <map>
#include <set>

namespace forebay::cluster {

// What has been listed, by whom, and the addresses that its names have.
class Roster {
public:
  struct Entry {
    Address listed_as;
    std::string name; // as listed, unless that stands for several
    bool discovered = false;
  };

  // By numeric address.
  std::map<Address, Entry> entries();
  bool lists(const Address &address) const;
  bool resolves_to(const Address &listed, const Address &number) const;

  // The names to resolve now. Each is given again only after `note_resolved`.
  std::vector<std::string> take_due(Time now, Duration longest_age);
  // With no addresses, the name keeps those that it had. True if they changed.
  bool note_resolved(const std::string &name, std::vector<std::string> addresses,
                     std::string failure, Time now);
  void forget_look_ups();
  // Of the names that have never had an address.
  std::vector<std::string> failures() const;

  std::vector<Address> configured;
  std::vector<Address> discovered;
  bool discovery_replaces = false; // the configured ones, once it has found any
  std::set<Address> added;

private:
  struct Host {
    std::vector<std::string> addresses;
    std::string failure;
    Time resolved_at{};
    bool resolving = false;
    bool numeric = false;
  };

  template <typename Visit> void each_listed(Visit visit) const;

  std::map<std::string, Host> hosts_;
};

} // namespace forebay::cluster
