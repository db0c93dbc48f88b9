#pragma once

// The processes that share a listener, as one of them knows them.
//
// Each answers questions at a desk: a local socket named after the address and its pid. The leader
// also holds the address itself, and a hub, at which the others report twice a second. So they
// learn of each other and of operators' edits, and the first to find the leader gone takes its
// place.

#include "admin/listener/settings.h"
#include "admin/listener/socket.h"
#include "admin/questions.h"

#include <map>
#include <mutex>

namespace forebay::admin {

// What a listener's processes have in common. A forked child inherits it.
struct Charter {
  Settings settings; // with the port and token in use
  bool token_is_generated = false;
  uid_t user = 0;  // at the start; a server may change it in its workers
  pid_t group = 0; // the process group at the start
};

class Crew final : public Audience {
public:
  explicit Crew(Charter charter) : charter_(std::move(charter)) {}

  std::string hub_name() const;
  std::string desk_name(pid_t pid) const;
  Charter charter() const;

  // False if there is no leader. Throws if it is not one of ours, or does not answer.
  bool report_to_leader();
  // A connection to the hub or the desk.
  void serve(const Socket &socket, const std::function<void()> &heard);
  std::vector<Answer> ask(const Json &question, Duration patience) override;
  // Drops those that have ended.
  void call_roll();

private:
  using Roster = std::map<pid_t, uid_t>;

  Roster others() const;
  bool trusts(uid_t user) const;
  bool send(const Socket &socket, Json question) const;
  Json enrol(const Json &report, const ucred &peer);
  // Null if it has ended, which `has_ended` then says, or is too busy to take a connection.
  SharedSocket call(pid_t pid, uid_t user, bool &has_ended);

  mutable std::mutex mutex_; // for the roster and the token
  Charter charter_;
  Roster roster_;
};

} // namespace forebay::admin
