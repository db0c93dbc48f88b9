#include "cluster/etcd/line.h"

#include <openssl/crypto.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <fcntl.h>
#include <mutex>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>
#include <vector>

namespace forebay::cluster::etcd {
namespace {

constexpr Duration kPatienceAtExit = std::chrono::milliseconds(250);

bool is_same_socket(int one, int other) {
  struct stat a {};
  struct stat b {};
  return fstat(one, &a) == 0 && fstat(other, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

} // namespace

// All open lines. A fork does not hold the mutex, since it goes on to take the pools' locks, under
// which lines are cut. Instead, nothing that the child reads changes while `forks` is above 0.
struct Line::Exchange {
  static Exchange &instance() {
    static auto *const exchange = [] {
      pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
      return new Exchange;
    }();
    return *exchange;
  }
  // So that no fork finds it half made.
  [[gnu::constructor]] static void prepare() { instance(); }

  std::unique_lock<std::mutex> lock_between_forks() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return forks == 0; });
    return lock;
  }

  static void before_fork() {
    Exchange &self = instance();
    std::unique_lock lock(self.mutex);
    ++self.forks;
    for (;;) {
      Time until{};
      for (const Line *line : self.lines) {
        until = std::max(until, line->working_until_);
      }
      if (std::chrono::steady_clock::now() >= until) {
        return;
      }
      self.changed.wait_until(lock, until);
    }
  }

  static void after_fork_in_parent() {
    Exchange &self = instance();
    const std::lock_guard lock(self.mutex);
    --self.forks;
    self.changed.notify_all();
  }

  static void after_fork_in_child() { new (&instance()) Exchange; }

  static void at_exit() {
    Exchange &self = instance();
    std::unique_lock lock(self.mutex);
    if (std::exchange(self.exiting, true)) {
      return;
    }
    for (Line *line : self.lines) {
      line->cut_locked();
    }
    self.changed.wait_for(lock, kPatienceAtExit, [&] { return self.lines.empty(); });
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::vector<Line *> lines;
  int forks = 0;
  bool exiting = false;
  bool has_exit_hook = false;
};

void Line::renew_exit_hook() { std::atexit(Exchange::at_exit); }

void Line::cut() {
  const std::lock_guard lock(Exchange::instance().mutex);
  cut_locked();
}

void Line::cut_locked() {
  cut_ = true;
  if (copy_ >= 0) {
    shutdown(copy_, SHUT_RDWR);
  }
  Exchange::instance().changed.notify_all();
}

void Line::forsake() {
  if (is_same_socket(socket_, copy_)) {
    ::close(socket_);
  }
  drop_socket();
}

void Line::open() {
  Exchange &exchange = Exchange::instance();
  const auto lock = exchange.lock_between_forks();
  exchange.lines.push_back(this);
  if (exchange.exiting) {
    cut_ = true;
  } else if (!std::exchange(exchange.has_exit_hook, true)) {
    renew_exit_hook();
  }
}

void Line::close() {
  OPENSSL_thread_stop(); // now, while exit still waits for us
  rest();
  Exchange &exchange = Exchange::instance();
  const auto lock = exchange.lock_between_forks();
  drop_socket();
  std::erase(exchange.lines, this);
  exchange.changed.notify_all();
}

void Line::drop_socket() {
  if (copy_ >= 0) {
    ::close(copy_);
  }
  socket_ = copy_ = -1;
}

// A copy, because the client closes its own when it likes, and the number may then be another's.
void Line::carry(int socket) {
  const Time until = working_until_;
  rest();
  const auto lock = Exchange::instance().lock_between_forks();
  working_until_ = until;
  drop_socket();
  socket_ = socket;
  copy_ = fcntl(socket, F_DUPFD_CLOEXEC, 0);
  if (cut_) {
    cut_locked();
  }
}

void Line::work(Duration patience) {
  rest();
  const auto lock = Exchange::instance().lock_between_forks();
  working_until_ = std::chrono::steady_clock::now() + patience;
}

void Line::rest() {
  Exchange &exchange = Exchange::instance();
  const std::lock_guard lock(exchange.mutex);
  working_until_ = {};
  if (exchange.forks > 0) {
    exchange.changed.notify_all();
  }
}

void Line::sleep(Duration span) {
  rest();
  Exchange &exchange = Exchange::instance();
  std::unique_lock lock(exchange.mutex);
  exchange.changed.wait_for(lock, span, [&] { return is_cut(); });
}

} // namespace forebay::cluster::etcd
