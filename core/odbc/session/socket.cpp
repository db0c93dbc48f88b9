#include "odbc/session/socket.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <vector>

namespace forebay::odbc {
namespace {

constexpr int kNearby = 32;
// A whole number of any cipher's blocks, so that TLS adds the same to each ping.
constexpr size_t kPaddingStep = 16;
constexpr size_t kPaddings = 61;
// A socket that has sent no more than this has done little but log in.
constexpr uint64_t kBytesOfLogin = 2048;

constexpr int kKeepaliveIdleSeconds = 30;
constexpr int kKeepaliveIntervalSeconds = 10;
constexpr int kKeepaliveProbes = 3;
constexpr int kUserTimeoutMilliseconds = 60'000;

// Empty unless it is a connected TCP socket. After a reply, all that was sent is acknowledged.
std::optional<uint64_t> bytes_sent(int descriptor) {
  tcp_info info{};
  socklen_t size = sizeof info;
  if (::getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &size) != 0) {
    return std::nullopt;
  }
  return info.tcpi_bytes_acked;
}

bool leads_to(int descriptor, std::optional<int> port) {
  sockaddr_in6 peer{}; // the port lies at the same place in an IPv4 address
  socklen_t size = sizeof peer;
  return ::getpeername(descriptor, reinterpret_cast<sockaddr *>(&peer), &size) == 0 &&
         (peer.sin6_family == AF_INET || peer.sin6_family == AF_INET6) &&
         (!port || ntohs(peer.sin6_port) == *port);
}

std::vector<int> all_descriptors() {
  std::vector<int> descriptors;
  const std::unique_ptr<DIR, int (*)(DIR *)> folder(::opendir("/proc/self/fd"), ::closedir);
  while (const dirent *entry = folder ? ::readdir(folder.get()) : nullptr) {
    if (entry->d_name[0] != '.') {
      descriptors.push_back(std::atoi(entry->d_name));
    }
  }
  return descriptors;
}

constinit std::atomic<size_t> proofs{0};

// A child has copies of the sockets that its parent has yet to prove, so it must not count alike.
[[gnu::constructor]] void part_proofs_at_forks() {
  constexpr size_t kLeap = 23; // far from the parent's next, and from a grandparent's
  ::pthread_atfork(nullptr, nullptr, [] { proofs += kLeap; });
}

// Proofs that run at once get different paddings, so none can take another's socket for its own.
std::array<size_t, 3> next_paddings() {
  const size_t proof = proofs.fetch_add(1, std::memory_order_relaxed);
  return {0, (1 + proof % kPaddings) * kPaddingStep,
          (1 + (proof / kPaddings + 7 * proof + 30) % kPaddings) * kPaddingStep};
}

// The one descriptor whose traffic follows the pings byte for byte, or -1.
int follower_of(const Socket::Ping &ping, const std::vector<int> &descriptors,
                std::optional<int> port) {
  struct Candidate {
    int descriptor;
    uint64_t sent;
    bool is_new;
    uint64_t unpadded = 0;
  };
  std::vector<Candidate> candidates;
  for (const int descriptor : descriptors) {
    if (const auto sent = leads_to(descriptor, port) ? bytes_sent(descriptor) : std::nullopt) {
      candidates.push_back({descriptor, *sent, *sent <= kBytesOfLogin});
    }
  }
  for (const size_t padding : next_paddings()) {
    if (candidates.empty()) {
      break;
    }
    ping(padding);
    std::vector<Candidate> followers;
    for (const Candidate &candidate : candidates) {
      const uint64_t sent = bytes_sent(candidate.descriptor).value_or(candidate.sent);
      const uint64_t unpadded = sent - candidate.sent - padding;
      if (padding == 0 ? unpadded != 0 : unpadded == candidate.unpadded) {
        followers.push_back({candidate.descriptor, sent, candidate.is_new, unpadded});
      }
    }
    candidates = std::move(followers);
    // The last ping only tells ours from a busy connection that has matched by chance.
    if (padding != 0 && candidates.size() == 1 && candidates[0].is_new) {
      break;
    }
  }
  return candidates.size() == 1 ? candidates[0].descriptor : -1;
}

// Keeps a stricter value that the connection string has set.
void tighten(int descriptor, int option, int limit) {
  int value = 0;
  socklen_t size = sizeof value;
  ::getsockopt(descriptor, IPPROTO_TCP, option, &value, &size);
  if (value == 0 || value > limit) {
    ::setsockopt(descriptor, IPPROTO_TCP, option, &limit, sizeof limit);
  }
}

ino_t inode_of(int descriptor) {
  struct stat status {};
  return ::fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

} // namespace

int Socket::next_descriptor() {
  const int descriptor = ::open("/", O_PATH | O_CLOEXEC);
  if (descriptor < 0) {
    return 0;
  }
  ::close(descriptor);
  return descriptor;
}

Socket::~Socket() {
  if (is_proved()) {
    ::close(ours_);
  }
}

void Socket::prove(int first_descriptor, std::optional<int> port, const Ping &ping) {
  // Looking nearby first keeps the cost of a connect flat in a process with many descriptors.
  std::vector<int> nearby(2 * kNearby);
  std::iota(nearby.begin(), nearby.end(), std::max(first_descriptor - kNearby, 0));
  int theirs = port ? follower_of(ping, nearby, port) : -1;
  if (theirs < 0) {
    theirs = follower_of(ping, all_descriptors(), port);
  }
  if (theirs >= 0) {
    adopt(theirs);
  }
}

void Socket::adopt(int theirs) {
  theirs_ = theirs;
  inode_ = inode_of(theirs);
  ours_ = ::fcntl(theirs, F_DUPFD_CLOEXEC, 0);
  ::fcntl(theirs, F_SETFD, FD_CLOEXEC);
  const int on = 1;
  ::setsockopt(theirs, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
  tighten(theirs, TCP_KEEPIDLE, kKeepaliveIdleSeconds);
  tighten(theirs, TCP_KEEPINTVL, kKeepaliveIntervalSeconds);
  tighten(theirs, TCP_KEEPCNT, kKeepaliveProbes);
  tighten(theirs, TCP_USER_TIMEOUT, kUserTimeoutMilliseconds);
}

Socket::News Socket::news() const {
  pollfd watch{.fd = ours_, .events = POLLIN | POLLRDHUP};
  if (!is_proved() || ::poll(&watch, 1, 0) <= 0) {
    return News::none;
  }
  return watch.revents == POLLIN ? News::data : News::hung_up;
}

void Socket::shut_down() const noexcept {
  if (is_proved()) {
    ::shutdown(ours_, SHUT_RDWR);
  }
}

void Socket::forsake() noexcept {
  // The driver may have closed its own, and the number gone to something else.
  for (const int descriptor : {ours_, theirs_}) {
    if (descriptor >= 0 && inode_of(descriptor) == inode_) {
      ::close(descriptor);
    }
  }
  ours_ = -1;
}

} // namespace forebay::odbc
