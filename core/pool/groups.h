#pragma once

#include "pool/error.h"
#include "pool/labels.h"
#include "pool/member.h"

#include <list>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace forebay::pool {

// One user and password, and how its connects have gone.
struct Identity {
  std::optional<Login> login;  // empty: the pool's own
  std::vector<Group *> groups; // the first has no labels
  int64_t counted = 0;
  int64_t opening = 0;

  bool proven = false; // has connected before
  int failures = 0;    // in a row
  bool refused = false;
  Time retry_at{};
  std::optional<Error> last_failure;

  Group &clean() const { return *groups.front(); }
};

struct ByNumber {
  bool operator()(const Member *a, const Member *b) const { return a->number < b->number; }
};

// The members and waiters of one identity and one set of labels.
struct Group {
  std::shared_ptr<Identity> identity;
  Labels labels;
  std::set<Member *, ByNumber> listed;
  std::list<std::shared_ptr<Wait>> waiters;
  int64_t members = 0;
  int64_t incoming = 0; // tasks that have it as their heir
  int64_t mending = 0;  // the checks and resets among them

  bool keyed() const { return identity->login || !labels.empty(); }
  bool covered() const { return incoming >= static_cast<int64_t>(waiters.size()); }
};

// Every group of a pool. A group lasts while it has members, heirs or waiters; other pointers to
// one are good only until the next `find`.
class Groups {
public:
  Groups();

  // The pool's own login, with no labels.
  Group &home() const { return *home_; }
  Group &find(const Login *login, const Labels &labels, Time now);

  template <typename Visit> void each_identity(Visit visit) {
    for (auto &[key, group] : groups_) {
      if (group.labels.empty()) {
        visit(*group.identity);
      }
    }
  }

private:
  Group &find_or_add(const Login *login, const Labels &labels);
  void forget_unused(Time now);

  std::unordered_map<std::string, Group> groups_;
  std::string key_; // reused, so that a look-up allocates nothing
  size_t sweep_at_ = 0;
  Group *home_;
};

} // namespace forebay::pool
