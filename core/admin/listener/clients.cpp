#include "admin/listener/clients.h"

#include "pool/workers.h"

#include <algorithm>
#include <thread>

namespace forebay::admin {
namespace {

constexpr size_t kMostClients = 256;

} // namespace

void Clients::admit(const Socket &listening, Serve serve) {
  const SharedSocket socket = listening.accept();
  if (socket == nullptr) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10)); // no descriptor may be left
    return;
  }
  const std::lock_guard lock(mutex_);
  if (const auto slow = std::ranges::find(clients_, true, &Client::is_awaited);
      clients_.size() >= kMostClients / 2 && slow != clients_.end()) {
    slow->is_awaited = false;
    slow->socket->cut();
  } else if (clients_.size() >= kMostClients) {
    return;
  }
  const auto client = clients_.insert(clients_.end(), {socket});
  const auto work = [self = shared_from_this(), client, serve = std::move(serve)] {
    try {
      serve(*client->socket, [&] {
        const std::lock_guard held(self->mutex_);
        client->is_awaited = false;
      });
    } catch (const std::exception &) { // the client sees its connection close
    }
    const std::lock_guard held(self->mutex_);
    self->clients_.erase(client);
  };
  if (!pool::start_thread("forebay-client", work)) {
    clients_.erase(client);
  }
}

void Clients::cut_all() {
  const std::lock_guard lock(mutex_);
  for (const Client &client : clients_) {
    client.socket->cut();
  }
}

} // namespace forebay::admin
