#include "odbc/session/socket.h"

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <string>

namespace forebay::odbc {
namespace {

// Proves a new connection to a listener of its own, and gives the padding that did it.
size_t padding_of_next_proof() {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto *const name = reinterpret_cast<sockaddr *>(&address);
  socklen_t size = sizeof address;
  const int listener = ::socket(AF_INET, SOCK_STREAM, 0);
  const int client = ::socket(AF_INET, SOCK_STREAM, 0);
  if (::bind(listener, name, size) != 0 || ::listen(listener, 1) != 0 ||
      ::getsockname(listener, name, &size) != 0 || ::connect(client, name, size) != 0) {
    return 0;
  }
  const int server = ::accept(listener, nullptr, nullptr);
  size_t last = 0;
  Socket socket;
  socket.prove(client, ntohs(address.sin_port), [&](size_t padding) {
    std::string bytes(1 + (last = padding), 'x');
    ::send(client, bytes.data(), bytes.size(), 0);
    ::recv(server, bytes.data(), bytes.size(), MSG_WAITALL);
    ::send(server, bytes.data(), 1, 0);
    ::recv(client, bytes.data(), 1, 0);
  });
  for (const int descriptor : {listener, client, server}) {
    ::close(descriptor);
  }
  return socket.is_proved() ? last : 0;
}

TEST(Socket, AForkedChildPadsItsPingsUnlikeItsParent) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const pid_t child = ::fork();
  const size_t own = padding_of_next_proof();
  if (child == 0) {
    ::_exit(::write(ends[1], &own, sizeof own) > 0 ? 0 : 1);
  }
  ::close(ends[1]);
  size_t childs = 0;
  EXPECT_GT(::read(ends[0], &childs, sizeof childs), 0);
  ::close(ends[0]);
  ::waitpid(child, nullptr, 0);
  EXPECT_NE(own, 0U);
  EXPECT_NE(childs, 0U);
  EXPECT_NE(own, childs);
}

} // namespace
} // namespace forebay::odbc
