#include "admin/listener/station.h"

#include "admin/catalogue.h"
#include "admin/edits.h"
#include "admin/listener/http.h"
#include "manager/messages.h"
#include "pool/runtime.h"
#include "pool/text.h"

#include <poll.h>
#include <unistd.h>

#include <thread>

namespace forebay::admin {
namespace {

using namespace std::chrono_literals;

constexpr Duration kBeat = 500ms;
// A leader that is starting or dying has one of its two sockets and not the other, for a moment.
constexpr Duration kPatienceWithPort = 200ms;
constexpr Duration kPatienceWithStop = 2s;

} // namespace

Error cannot_listen(const cluster::Address &address, int cause) {
  return manager::invalid(
      text("cannot listen on {}: {}; choose another address or port for `listen`",
           cluster::to_text(address), std::generic_category().message(cause)));
}

Station::Station(Charter charter, SharedSocket port, std::shared_ptr<std::atomic<bool>> is_over)
    : crew_(std::move(charter)), is_over_(std::move(is_over)), port_(std::move(port)),
      desk_(Socket::listen_on(crew_.desk_name(::getpid()))) {
  if (const int cause = errno; desk_ == nullptr) {
    throw cannot_listen(crew_.charter().settings.address, cause);
  }
}

// The hub decides who leads, so that the port is in use only if a stranger has it.
bool Station::try_to_lead() {
  const cluster::Address address = crew_.charter().settings.address;
  SharedSocket hub = Socket::listen_on(crew_.hub_name());
  if (hub != nullptr && port_ == nullptr) {
    port_ = Socket::listen_on(address);
  }
  hub_ = port_ != nullptr ? std::move(hub) : nullptr;
  return hub_ != nullptr;
}

void Station::take_place() {
  const Time deadline = from_now(kPatienceWithPort);
  for (;; std::this_thread::sleep_for(10ms)) {
    const bool is_last_try = from_now({}) >= deadline;
    try {
      if (crew_.report_to_leader() || *is_over_ || try_to_lead()) {
        return;
      }
      const int cause = errno;
      throw cannot_listen(crew_.charter().settings.address, cause);
    } catch (const Error &) {
      if (is_last_try) {
        throw;
      }
    }
  }
}

void Station::start() {
  if (!pool::start_thread("forebay-admin", [self = shared_from_this()] { self->run(); })) {
    throw Error(FOREBAY_LIMIT_EXCEEDED, "the system has no thread to give to the listener");
  }
}

void Station::stop() {
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  if (desk_ != nullptr) {
    desk_->cut();
  }
  ended_.wait_for(lock, kPatienceWithStop, [&] { return desk_ == nullptr; });
}

void Station::run() {
  while (!is_stopping_ && !*is_over_) {
    try {
      serve_until(from_now(kBeat));
      keep_up();
      trouble_.clear();
    } catch (const std::exception &) {
      const std::string message = current_error().message;
      if (std::exchange(trouble_, message) != message) {
        pool::Runtime::instance().log(FOREBAY_LOG_WARNING, "", "the admin listener: " + message);
      }
    }
  }
  port_ = hub_ = nullptr;
  clients_->cut_all();
  const std::lock_guard lock(mutex_);
  desk_ = nullptr;
  ended_.notify_all();
}

void Station::serve_until(Time until) {
  const auto self = shared_from_this();
  const Clients::Serve colleague = [self](const Socket &socket, const auto &heard) {
    self->crew_.serve(socket, heard);
  };
  const Clients::Serve visitor = [self](const Socket &socket, const auto &heard) {
    serve_http({self->crew_.charter().settings, self->crew_}, socket, heard);
  };
  const std::array sockets{port_.get(), hub_.get(), desk_.get()};
  std::array<pollfd, sockets.size()> watched{};
  std::ranges::transform(sockets, watched.begin(), [](const Socket *socket) {
    return pollfd{.fd = socket != nullptr ? socket->descriptor : -1, .events = POLLIN};
  });
  for (Time now = from_now({}); now < until && !is_stopping_; now = from_now({})) {
    ::poll(watched.data(), watched.size(), static_cast<int>((until - now) / 1ms) + 1);
    for (size_t index = 0; index < sockets.size() && !is_stopping_; ++index) {
      if (watched[index].revents != 0) {
        clients_->admit(*sockets[index], sockets[index] == port_.get() ? visitor : colleague);
      }
    }
  }
}

void Station::keep_up() {
  if (is_stopping_ || pool::Runtime::instance().exiting()) {
    return;
  }
  probe_pools({});
  if (hub_ == nullptr) {
    take_place();
  } else {
    crew_.call_roll();
    catch_up(Json::array());
  }
}

} // namespace forebay::admin
