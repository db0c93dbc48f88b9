#pragma once

#include "admin/listener/socket.h"

#include <functional>
#include <list>
#include <mutex>

namespace forebay::admin {

// Gives each connection a thread, up to a limit. Past half of that, a newcomer takes the place of
// the oldest that has yet to send its request, so slow clients keep nobody out.
class Clients : public std::enable_shared_from_this<Clients> {
public:
  // It calls `heard` once it has the request.
  using Serve = std::function<void(const Socket &socket, const std::function<void()> &heard)>;

  void admit(const Socket &listening, Serve serve);
  void cut_all();

private:
  struct Client {
    SharedSocket socket;
    bool is_awaited = true;
  };

  std::mutex mutex_;
  std::list<Client> clients_;
};

} // namespace forebay::admin
