#include "admin/listener/crew.h"

#include "admin/edits.h"
#include "manager/messages.h"
#include "pool/text.h"

#include <poll.h>
#include <unistd.h>

#include <csignal>

namespace forebay::admin {
namespace {

constexpr Duration kTimeForMessage = std::chrono::seconds(5);
constexpr size_t kLargestQuestion = 256 << 10;
constexpr size_t kLargestReply = size_t{1} << 30;

// A message is all that its sender sends.
std::optional<std::string> receive_message(const Socket &socket, size_t largest) {
  const Time deadline = from_now(kTimeForMessage);
  std::string message;
  std::array<char, 64 << 10> buffer;
  ssize_t got = 0;
  while ((got = socket.receive(buffer.data(), buffer.size(), deadline)) > 0 &&
         message.size() < largest) {
    message.append(buffer.data(), got);
  }
  return got == 0 ? std::optional(std::move(message)) : std::nullopt;
}

// Null if it has not begun by `deadline`.
Json receive_reply(const Socket &socket, Time deadline) {
  const auto message =
      socket.await(POLLIN, deadline) ? receive_message(socket, kLargestReply) : std::nullopt;
  Json reply = Json::from_msgpack(message ? std::string_view(*message) : "", true, false);
  if (!reply.is_object()) {
    reply = nullptr;
  }
  return reply;
}

} // namespace

std::string Crew::hub_name() const {
  return "forebay-admin/" + cluster::to_text(charter_.settings.address);
}

std::string Crew::desk_name(pid_t pid) const { return text("{}/{}", hub_name(), pid); }

Charter Crew::charter() const {
  const std::lock_guard lock(mutex_);
  return charter_;
}

Crew::Roster Crew::others() const {
  const std::lock_guard lock(mutex_);
  Roster others = roster_;
  others.erase(::getpid());
  return others;
}

// Anyone may take a local name, so the token goes only to these.
bool Crew::trusts(uid_t user) const {
  return user == ::geteuid() || user == charter_.user || user == 0;
}

bool Crew::send(const Socket &socket, Json question) const {
  question["token"] = charter().settings.token;
  question["file"] = charter_.settings.file;
  const bool sent = socket.send(to_text(question), from_now(kTimeForMessage));
  socket.end_sending();
  return sent;
}

bool Crew::report_to_leader() {
  const SharedSocket hub = Socket::connect_to(hub_name());
  if (hub == nullptr) {
    return false;
  }
  const Json reply =
      trusts(hub->peer().uid) && send(*hub, {{"about", "joining"}, {"group", charter_.group}})
          ? receive_reply(*hub, from_now(kTimeForMessage))
          : Json();
  if (!reply.contains("roster")) {
    throw manager::invalid(text(
        "{} is in use by another process's listener. Choose another port; or, for workers of one "
        "server to share it, give each the same `token`, or load the same file in each",
        cluster::to_text(charter_.settings.address)));
  }
  {
    const std::lock_guard lock(mutex_);
    roster_ = reply.at("roster").get<Roster>();
    if (charter_.token_is_generated) {
      charter_.settings.token = reply.at("token");
    }
  }
  catch_up(reply.at("commands"));
  return true;
}

Json Crew::enrol(const Json &report, const ucred &peer) {
  if (report.at("group") != charter_.group || peer.pid == 0) {
    return Json::object();
  }
  const Json commands = lasting_commands();
  const std::lock_guard lock(mutex_);
  roster_[peer.pid] = peer.uid;
  roster_[::getpid()] = ::geteuid();
  return {{"roster", roster_}, {"token", charter_.settings.token}, {"commands", commands}};
}

void Crew::serve(const Socket &socket, const std::function<void()> &heard) {
  const Json question = parse_object(receive_message(socket, kLargestQuestion).value_or(""));
  const Settings settings = charter().settings;
  const ucred peer = socket.peer();
  // Those that load one file may each have generated a token, or be part of the way through a
  // change.
  const bool has_our_file =
      !settings.file.empty() && text_in(question, "file") == settings.file && trusts(peer.uid);
  if (has_our_file || is_same_token(text_in(question, "token"), settings.token)) {
    heard();
    std::string reply;
    Json::to_msgpack(question.at("about") == "joining" ? enrol(question, peer) : reply_to(question),
                     reply);
    socket.send(reply, from_now(kTimeForMessage));
  }
}

SharedSocket Crew::call(pid_t pid, uid_t user, bool &has_ended) {
  SharedSocket desk = Socket::connect_to(desk_name(pid));
  has_ended =
      desk == nullptr ? errno == ECONNREFUSED : desk->peer().pid != pid || desk->peer().uid != user;
  if (!has_ended) {
    return desk;
  }
  const std::lock_guard lock(mutex_);
  roster_.erase(pid);
  return nullptr;
}

std::vector<Answer> Crew::ask(const Json &question, Duration patience) {
  const Time deadline = from_now(patience);
  const Roster asked = others();
  std::map<pid_t, SharedSocket> desks;
  for (const auto &[pid, user] : asked) {
    bool has_ended = false;
    const SharedSocket desk = call(pid, user, has_ended);
    if (!has_ended) {
      desks[pid] = desk != nullptr && send(*desk, question) ? desk : nullptr;
    }
  }
  std::vector<Answer> answers = ask_alone(question);
  for (const auto &[pid, desk] : desks) {
    Json reply = desk != nullptr ? receive_reply(*desk, deadline) : Json();
    bool has_ended = false;
    if (reply.is_null()) {
      call(pid, asked.at(pid), has_ended); // one that has just exited is not silent
    }
    if (!has_ended) {
      answers.push_back({pid, std::move(reply)});
    }
  }
  return answers;
}

void Crew::call_roll() {
  for (const auto &[pid, user] : others()) {
    if (::kill(pid, 0) != 0 && errno == ESRCH) {
      const std::lock_guard lock(mutex_);
      roster_.erase(pid);
    }
  }
}

} // namespace forebay::admin
