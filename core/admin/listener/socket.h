#pragma once

#include "cluster/address.h"
#include "pool/time.h"

#include <sys/socket.h>

#include <memory>

namespace forebay::admin {

inline Time from_now(Duration span) { return std::chrono::steady_clock::now() + span; }

class Socket;
using SharedSocket = std::shared_ptr<Socket>;

// It never blocks past a deadline, raises no SIGPIPE, and is closed by exec. A forked child closes
// its copies at once, and must never touch the objects.
class Socket {
public:
  // Each gives null on failure, with `errno` set. A name is in Linux's abstract namespace, which
  // leaves no file behind.
  static SharedSocket listen_on(const cluster::Address &numeric);
  static SharedSocket listen_on(const std::string &name);
  static SharedSocket connect_to(const std::string &name);
  SharedSocket accept() const;

  // Under the lock that forks take; use the functions above.
  explicit Socket(int descriptor) : descriptor(descriptor) {}
  Socket(const Socket &) = delete;
  Socket &operator=(const Socket &) = delete;
  ~Socket();

  // False if the deadline came first. `events` are poll's.
  bool await(short events, Time deadline) const;
  // 0 at the end, and -1 on failure or past the deadline.
  ssize_t receive(char *buffer, size_t capacity, Time deadline) const;
  bool send(std::string_view bytes, Time deadline) const;
  void end_sending() const { ::shutdown(descriptor, SHUT_WR); }
  // Wakes whoever waits on it.
  void cut() const { ::shutdown(descriptor, SHUT_RDWR); }

  uint16_t port() const;
  ucred peer() const;

  const int descriptor;
};

} // namespace forebay::admin
