#pragma once

#include "admin/listener/clients.h"
#include "admin/listener/crew.h"

#include <atomic>
#include <condition_variable>

namespace forebay::admin {

// One process's part in a listener. A forked child abandons its copy, and makes a new one.
class Station : public std::enable_shared_from_this<Station> {
public:
  // `port` is already bound, or null. `is_over` is set once the process that began the listener has
  // closed it. Throws FOREBAY_INVALID_ARGUMENT if this process has a station there already.
  Station(Charter charter, SharedSocket port, std::shared_ptr<std::atomic<bool>> is_over);

  // Leads, or joins the leader. Throws FOREBAY_INVALID_ARGUMENT if it can do neither.
  void take_place();
  // From now on it serves, and keeps trying to have a place.
  void start();
  // Its sockets are closed on return.
  void stop();

  Crew &crew() { return crew_; }

private:
  bool try_to_lead();
  void run();
  void serve_until(Time until);
  void keep_up();

  Crew crew_;
  const std::shared_ptr<std::atomic<bool>> is_over_;
  const std::shared_ptr<Clients> clients_ = std::make_shared<Clients>();
  // Once it has started, these are its thread's.
  SharedSocket port_;
  SharedSocket hub_;
  std::string trouble_; // as last logged

  std::mutex mutex_;
  std::condition_variable ended_;
  SharedSocket desk_; // null once its thread has ended
  std::atomic<bool> is_stopping_{false};
};

Error cannot_listen(const cluster::Address &address, int cause);

} // namespace forebay::admin
