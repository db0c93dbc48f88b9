#pragma once

#include <sys/types.h>

#include <cstddef>
#include <functional>
#include <optional>

namespace forebay::odbc {

// Our own descriptor for a driver's TCP socket, which ODBC does not reveal. It is a duplicate,
// because a driver closes its own when the connection fails.
class Socket {
public:
  // Makes one round trip on the connection, with a request that is `padding` bytes longer.
  using Ping = std::function<void(size_t padding)>;

  // Call it before connecting: the driver's socket is most likely just past this.
  static int next_descriptor();

  Socket() = default;
  Socket(const Socket &) = delete;
  Socket &operator=(const Socket &) = delete;
  ~Socket();

  // Finds the one socket whose count of bytes sent follows the pings, if there is one, and gives it
  // keepalive, a user timeout and close-on-exec. `port` is the peer's, if that is known.
  void prove(int first_descriptor, std::optional<int> port, const Ping &ping);
  bool is_proved() const { return ours_ >= 0; }

  enum class News { none, data, hung_up };
  // Never waits.
  News news() const;
  // Makes the driver's calls fail, now and from now on.
  void shut_down() const noexcept;
  // In a forked child: closes its copies, which leaves the parent's connection open.
  void forsake() noexcept;

private:
  void adopt(int theirs);

  int ours_ = -1;
  int theirs_ = -1;
  ino_t inode_ = 0;
};

} // namespace forebay::odbc
