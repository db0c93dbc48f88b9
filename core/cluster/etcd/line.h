#pragma once

#include "pool/time.h"

#include <atomic>

namespace forebay::cluster::etcd {

// How the rest of the process reaches a thread that blocks on etcd: to stop it, to fork while it
// holds no lock of OpenSSL's or the resolver's, and to exit before those libraries are torn down.
class Line {
public:
  // From any thread. Waits for nothing.
  void cut();
  bool is_cut() const { return cut_; }
  // In a forked child: closes the socket without the shutdown that would end the parent's watch.
  void forsake();

  // The rest is for the line's own thread, between `open` and `close`.
  void open();
  void close();
  // `cut` will shut this socket down, in place of the one before.
  void carry(int socket);
  // Waits out a fork. The next one waits for `rest`, but only for `patience` from now: by then the
  // thread is blocked on the network.
  void work(Duration patience);
  void rest();
  void sleep(Duration span);

  // Exit hooks run last in, first out. This puts ours before those that libraries have added so
  // far.
  static void renew_exit_hook();

private:
  struct Exchange;

  void cut_locked();
  void drop_socket();

  std::atomic<bool> cut_{false};
  // Guarded by the exchange's mutex.
  int socket_ = -1; // the HTTP client's, which may have closed it
  int copy_ = -1;
  Time working_until_{};
};

} // namespace forebay::cluster::etcd
