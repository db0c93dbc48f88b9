#include "admin/listener/socket.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <set>

namespace forebay::admin {
namespace {

constexpr int kFlags = SOCK_CLOEXEC | SOCK_NONBLOCK;

struct Descriptors {
  std::mutex mutex; // no other lock is taken under it
  std::set<int> open;
};
constinit Descriptors *descriptors = nullptr;

// Early, so that a fork takes this lock after any that a caller may hold.
[[gnu::constructor(101)]] void prepare_sockets_for_forks() {
  descriptors = new Descriptors;
  pthread_atfork([] { descriptors->mutex.lock(); }, [] { descriptors->mutex.unlock(); },
                 [] {
                   std::ranges::for_each(descriptors->open, ::close);
                   descriptors->open.clear();
                   descriptors->mutex.unlock();
                 });
}

template <typename Open> SharedSocket opened(Open open) {
  const std::lock_guard lock(descriptors->mutex);
  const int descriptor = open();
  if (descriptor < 0) {
    return nullptr;
  }
  descriptors->open.insert(descriptor);
  return std::make_shared<Socket>(descriptor);
}

SharedSocket new_socket(int family) {
  return opened([&] { return ::socket(family, SOCK_STREAM | kFlags, 0); });
}

SharedSocket listening(const sockaddr *address, socklen_t size) {
  SharedSocket socket = new_socket(address->sa_family);
  // Never SO_REUSEPORT, with which a second server would silently take half of the requests.
  const int on = 1;
  const bool listens =
      socket != nullptr &&
      ::setsockopt(socket->descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
      ::bind(socket->descriptor, address, size) == 0 &&
      ::listen(socket->descriptor, SOMAXCONN) == 0;
  return listens ? socket : nullptr;
}

struct AbstractName {
  explicit AbstractName(const std::string &name)
      : size(offsetof(sockaddr_un, sun_path) + 1 +
             name.copy(address.sun_path + 1, sizeof address.sun_path - 1)) {}

  const sockaddr *get() const { return reinterpret_cast<const sockaddr *>(&address); }

  sockaddr_un address{.sun_family = AF_UNIX};
  socklen_t size;
};

} // namespace

SharedSocket Socket::listen_on(const cluster::Address &numeric) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo *found = nullptr;
  if (::getaddrinfo(numeric.host.c_str(), std::to_string(numeric.port).c_str(), &hints, &found) !=
      0) {
    errno = EADDRNOTAVAIL;
    return nullptr;
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo *)> owned(found, ::freeaddrinfo);
  SharedSocket socket = listening(found->ai_addr, found->ai_addrlen);
  if (const int on = 1; socket != nullptr) { // its connections inherit this
    ::setsockopt(socket->descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }
  return socket;
}

SharedSocket Socket::listen_on(const std::string &name) {
  const AbstractName address(name);
  return listening(address.get(), address.size);
}

SharedSocket Socket::connect_to(const std::string &name) {
  const AbstractName address(name);
  SharedSocket socket = new_socket(AF_UNIX);
  return socket != nullptr && ::connect(socket->descriptor, address.get(), address.size) == 0
             ? socket
             : nullptr;
}

SharedSocket Socket::accept() const {
  return opened([&] { return ::accept4(descriptor, nullptr, nullptr, kFlags); });
}

Socket::~Socket() {
  const int cause = errno; // of the failure that it is dropped for
  const std::lock_guard lock(descriptors->mutex);
  descriptors->open.erase(descriptor);
  ::close(descriptor);
  errno = cause;
}

bool Socket::await(short events, Time deadline) const {
  pollfd watched{.fd = descriptor, .events = events};
  for (;;) {
    const int64_t left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - from_now({})).count();
    const int ready = ::poll(&watched, 1, static_cast<int>(std::max<int64_t>(left, 0)));
    if (ready >= 0 || errno != EINTR) {
      return ready > 0;
    }
  }
}

ssize_t Socket::receive(char *buffer, size_t capacity, Time deadline) const {
  while (from_now({}) < deadline && await(POLLIN, deadline)) {
    if (const ssize_t got = ::recv(descriptor, buffer, capacity, 0); got >= 0 || errno != EAGAIN) {
      return got;
    }
  }
  return -1;
}

bool Socket::send(std::string_view bytes, Time deadline) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(sent);
    } else if (errno != EAGAIN || from_now({}) >= deadline || !await(POLLOUT, deadline)) {
      return false;
    }
  }
  return true;
}

uint16_t Socket::port() const {
  sockaddr_in6 address{}; // both families have the port in the same place
  socklen_t size = sizeof address;
  ::getsockname(descriptor, reinterpret_cast<sockaddr *>(&address), &size);
  return ntohs(address.sin6_port);
}

ucred Socket::peer() const {
  ucred peer{.pid = 0, .uid = ~uid_t{0}};
  socklen_t size = sizeof peer;
  ::getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer;
}

} // namespace forebay::admin
