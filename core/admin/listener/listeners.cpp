#include "admin/listener/listeners.h"

#include "admin/listener/http.h"
#include "admin/listener/station.h"
#include "manager/file/load.h"
#include "manager/messages.h"
#include "pool/runtime.h"
#include "pool/text.h"

#include <sys/mman.h>
#include <unistd.h>

namespace forebay::admin {
namespace {

struct Listener {
  Settings asked;
  Charter charter;
  pid_t founder = 0;
  std::shared_ptr<std::atomic<bool>> is_over; // in memory that forked children share
  std::shared_ptr<Station> station;           // null in a child, until it uses a pool
};

struct Listeners {
  std::mutex mutex; // for the table; no lock but a socket's or a crew's is taken under it
  std::mutex turn;  // for starting and closing, which wait; a child makes it anew
  std::map<uint64_t, Listener> open;
  uint64_t last_handle = 0;
};
constinit Listeners *listeners = nullptr;

std::shared_ptr<std::atomic<bool>> flag_shared_with_children() {
  void *page = ::mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) {
    throw std::bad_alloc();
  }
  return {new (page) std::atomic<bool>(false), [](void *mapped) { ::munmap(mapped, 1); }};
}

std::map<uint64_t, Listener> all_listeners() {
  const std::lock_guard lock(listeners->mutex);
  std::erase_if(listeners->open, [](const auto &each) { return each.second.is_over->load(); });
  return listeners->open;
}

template <typename Matches>
std::optional<std::pair<uint64_t, Listener>> find_listener(Matches matches) {
  for (const auto &[handle, listener] : all_listeners()) {
    if (matches(listener)) {
      return {{handle, listener}};
    }
  }
  return std::nullopt;
}

// It has its place, but serves nobody yet.
Listener found(const Settings &settings) {
  prepare_http();
  Charter charter{settings, settings.token.empty(), ::geteuid(), ::getpgrp()};
  charter.settings.token = settings.token.empty() ? generate_token() : settings.token;
  SharedSocket port;
  if (settings.address.port == 0) {
    if (port = Socket::listen_on(settings.address); port == nullptr) {
      throw cannot_listen(settings.address, errno);
    }
    charter.settings.address.port = port->port();
  }
  Listener listener{settings, charter, ::getpid(), flag_shared_with_children()};
  listener.station = std::make_shared<Station>(charter, std::move(port), listener.is_over);
  listener.station->take_place();
  listener.charter = listener.station->crew().charter();
  return listener;
}

uint64_t publish(const Listener &listener) {
  listener.station->start();
  const std::lock_guard lock(listeners->mutex);
  return listeners->open.emplace(++listeners->last_handle, listener).first->first;
}

// Not at the fork itself: a child that never uses a pool has nothing to report, and must not keep
// the port after its parent has gone.
void join_inherited() {
  const std::lock_guard turn(listeners->turn);
  for (const auto &[handle, listener] : all_listeners()) {
    try {
      if (listener.station == nullptr) {
        const auto station = std::make_shared<Station>(listener.charter, nullptr, listener.is_over);
        try {
          station->take_place();
        } catch (const Error &) { // its thread tries again, and logs why it fails
        }
        station->start();
        const std::lock_guard lock(listeners->mutex);
        if (const auto open = listeners->open.find(handle); open != listeners->open.end()) {
          open->second.station = station;
        }
      }
    } catch (const std::exception &) {
      pool::Runtime::instance().log(FOREBAY_LOG_WARNING, "",
                                    "this process cannot join the admin listener: " +
                                        current_error().message);
    }
  }
}

// Gives what puts the section into effect. Until that is called, nothing has changed.
std::function<void()> prepare_section(const std::string &file,
                                      const manager::AdminSection &section) {
  const Settings settings = section ? read_settings(*section, file) : Settings{.is_off = true};
  const auto old = find_listener([&](const Listener &each) { return each.asked.file == file; });
  if (old && old->second.asked == settings) {
    return [] {};
  }
  const bool needs_old_port =
      old && old->second.charter.settings.address.port == settings.address.port;
  std::optional<Listener> next;
  if (!settings.is_off && !needs_old_port) {
    const std::lock_guard turn(listeners->turn);
    next = manager::at_place(file + ", in [admin]", [&] { return found(settings); });
  }
  return [settings, next, old_handle = old ? old->first : 0] {
    if (old_handle != 0) {
      close_listener(old_handle);
    }
    if (!settings.is_off) {
      const std::lock_guard turn(listeners->turn);
      publish(next ? *next : found(settings));
    }
  };
}

void abandon_stations() {
  new (&listeners->turn) std::mutex;
  for (auto &[handle, listener] : listeners->open) {
    new (&listener.station) std::shared_ptr<Station>; // its threads and sockets are not here
  }
  listeners->mutex.unlock();
}

// After the sockets' hooks and before all others, so that a fork takes locks as we do.
[[gnu::constructor(102)]] void prepare_listeners_for_forks() {
  listeners = new Listeners;
  pthread_atfork([] { listeners->mutex.lock(); }, [] { listeners->mutex.unlock(); },
                 abandon_stations);
}

[[gnu::constructor]] void connect_listeners() {
  manager::on_admin_section(prepare_section);
  pool::Runtime::instance().on_first_use_in_child(join_inherited);
}

} // namespace

uint64_t serve(std::span<const manager::Assignment> options) {
  const Settings settings = read_settings(options, "");
  if (settings.is_off) {
    throw manager::invalid("`listen` can be off only in a file");
  }
  if (const auto inherited = find_listener([&](const Listener &each) {
        return each.asked == settings && each.founder != ::getpid() && settings.address.port != 0;
      })) {
    join_inherited();
    return inherited->first;
  }
  const std::lock_guard turn(listeners->turn);
  return publish(found(settings));
}

std::vector<uint64_t> open_listeners() {
  std::vector<uint64_t> handles;
  for (const auto &[handle, listener] : all_listeners()) {
    handles.push_back(handle);
  }
  return handles;
}

Entrance entrance_of(uint64_t handle) {
  const auto all = all_listeners();
  if (!all.contains(handle)) {
    throw Error(FOREBAY_STALE_HANDLE, "not an open listener's handle");
  }
  const Settings &settings = all.at(handle).charter.settings;
  cluster::Address address = settings.address;
  // One that listens everywhere is reached from here on loopback.
  address.host = address.host == "0.0.0.0" ? "127.0.0.1"
                 : address.host == "::"    ? "::1"
                                           : address.host;
  return {"http://" + cluster::to_text(address), settings.token};
}

void close_listener(uint64_t handle) {
  const std::lock_guard turn(listeners->turn);
  std::unique_lock lock(listeners->mutex);
  if (handle == 0 || handle > listeners->last_handle) {
    throw Error(FOREBAY_STALE_HANDLE, "not a listener's handle");
  }
  const auto closed = listeners->open.extract(handle);
  lock.unlock();
  if (closed && closed.mapped().founder == ::getpid()) {
    *closed.mapped().is_over = true;
  }
  if (closed && closed.mapped().station != nullptr) {
    closed.mapped().station->stop();
  }
}

std::vector<Answer> Everyone::ask(const Json &question, Duration patience) {
  join_inherited();
  const auto oldest = find_listener([](const Listener &each) { return each.station != nullptr; });
  return oldest ? oldest->second.station->crew().ask(question, patience) : ask_alone(question);
}

} // namespace forebay::admin
