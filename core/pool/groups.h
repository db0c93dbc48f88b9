#pragma once

#include "pool/error.h"
#include "pool/member.h"
#include "pool/request.h"

#include <list>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace forebay::pool {

// One user and password, and how its connects have gone.
struct Identity {
  std::optional<Login> login;  // empty: the pool's own
  std::vector<Group *> groups; // the first has no labels
  int64_t counted = 0;
  int64_t opening = 0;
  int64_t closing = 0;

  bool proven = false; // has connected before
  int failures = 0;    // in a row
  bool refused = false;
  Time retry_at{};
  std::optional<Error> last_failure;

  int64_t staying() const { return counted - closing; }
  Group &clean() const { return *groups.front(); }
};

// Where the adapter has the last word on what suits a request, each request is a group of its own,
// which never has members.
struct Vetting {
  std::shared_ptr<Group> exact; // the group that it would otherwise be in
  std::unordered_set<uint64_t> turned_down;
  // Room is being made for it. Were it to go on matching, others would take that room for ever.
  bool wants_new = false;
};

// The members and waiters of one identity and one set of labels.
struct Group {
  using Listed = Chain<Member, &Member::in_group>;

  Listed listed;
  std::list<std::shared_ptr<Wait>> waiters;
  std::unique_ptr<Vetting> vetting;
  std::shared_ptr<Identity> identity;
  Labels labels;
  std::string_view key; // empty for the pool's own login with no labels
  int64_t members = 0;
  int64_t incoming = 0; // tasks that have it as their heir
  int64_t mending = 0;  // those among them that are neither connects nor closes

  bool covered() const { return incoming >= static_cast<int64_t>(waiters.size()); }
  bool turned_down(const Member &member) const {
    return vetting != nullptr &&
           (vetting->wants_new || vetting->turned_down.contains(member.slot->resource_id));
  }
};

// Every group of a pool. A group lasts while it has members, heirs or waiters; other pointers to
// one are good only until the next `find` or `add_vetted`.
class Groups {
public:
  Groups();

  // The pool's own login, with no labels.
  Group &home() const { return *home_; }
  Group &find(std::optional<LoginView> login, std::span<const LabelView> labels, Time now);
  Group &add_vetted(std::optional<LoginView> login, std::span<const LabelView> labels, Time now);

  template <typename Visit> void each_identity(Visit visit) {
    for (auto &[key, group] : groups_) {
      if (group->labels.empty()) {
        visit(*group->identity);
      }
    }
  }

private:
  std::shared_ptr<Group> &find_or_add(std::optional<LoginView> login,
                                      std::span<const LabelView> labels);
  void forget_unused(Time now);

  std::unordered_map<std::string, std::shared_ptr<Group>> groups_;
  std::list<Group> vetted_;
  std::string key_; // reused, so that a look-up allocates nothing
  size_t sweep_at_ = 0;
  Group *home_;
};

} // namespace forebay::pool
