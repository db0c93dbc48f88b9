#pragma once

// Runs a call without the interpreter's lock, and lets an interrupt cancel it.
//
// Most threads are interrupted only by Thread#raise and #kill, so they make the call themselves,
// and any interrupt cancels it. The main thread also gets every signal, and whether a handler
// raises is known only by running it. So an aide makes its calls, and it stays free for handlers.

#include <forebay.h>

#include <ruby.h>
#include <ruby/thread.h>

#include <csignal>
#include <mutex>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

namespace forebay::ruby {

// How often the main thread looks for signals, and how often a cancel is repeated: it does nothing
// to a call that has yet to start.
constexpr long kSliceNanoseconds = 10'000'000;

struct Job {
  void (*function)(void *);
  void *context;
  forebay_conn conn; // or 0, if the call cannot be cancelled
};

// The thread takes no signal, since those are Ruby's. False if there is no thread to be had.
inline bool start_thread(pthread_t &thread, void *(*function)(void *), void *context) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const bool started = pthread_create(&thread, nullptr, function, context) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return started;
}

class OwnCall {
public:
  static void run(const Job &job) {
    OwnCall call(job);
    rb_thread_call_without_gvl(work, &call, job.conn == 0 ? nullptr : interrupt, &call);
  }

private:
  explicit OwnCall(const Job &job) : job_(job) {}

  static void *work(void *context) {
    auto &self = *static_cast<OwnCall *>(context);
    self.job_.function(self.job_.context);
    std::unique_lock lock(self.mutex_);
    self.done_ = true;
    lock.unlock();
    if (self.cancelling_) {
      pthread_join(self.canceller_, nullptr);
    }
    return nullptr;
  }

  static void interrupt(void *context) {
    auto &self = *static_cast<OwnCall *>(context);
    const std::lock_guard lock(self.mutex_);
    if (!self.done_ && !self.cancelling_) {
      self.cancelling_ = start_thread(self.canceller_, keep_cancelling, context);
    }
  }

  static void *keep_cancelling(void *context) {
    auto &self = *static_cast<OwnCall *>(context);
    for (;; usleep(kSliceNanoseconds / 1000)) {
      const std::lock_guard lock(self.mutex_);
      if (self.done_) {
        return nullptr;
      }
      forebay_conn_cancel(self.job_.conn, nullptr);
    }
  }

  Job job_;
  std::mutex mutex_; // guards the rest, so that no late cancel reaches the next statement
  bool done_ = false;
  bool cancelling_ = false;
  pthread_t canceller_{};
};

class Aide {
public:
  static void prepare() {
    reset();
    pthread_atfork(nullptr, nullptr, reset);
  }

  // False if it could not: a handler is making a call of its own, or has forked.
  static bool run(const Job &job) {
    rb_thread_check_ints();
    pthread_t thread{};
    started_ = started_ || start_thread(thread, serve, nullptr);
    if (job_ != nullptr || !started_) {
      return false;
    }
    job_ = &job;
    sem_post(&posted_);
    bool done = false;
    int raised = 0;
    // The job is on this stack, so not even an exception may leave before it ends.
    while (!done && job_ == &job) {
      if (raised != 0) {
        forebay_conn_cancel(job.conn, nullptr);
      }
      int state = 0;
      rb_protect(wait_unlocked, reinterpret_cast<VALUE>(&done), &state);
      raised = state != 0 ? state : raised;
    }
    job_ = nullptr;
    if (raised != 0) {
      rb_jump_tag(raised);
    }
    return done;
  }

private:
  static void reset() {
    started_ = false;
    job_ = nullptr;
    sem_init(&posted_, 0, 0);
    sem_init(&finished_, 0, 0);
  }

  static void *serve(void * /*unused*/) {
    for (;;) {
      if (sem_wait(&posted_) == 0) {
        job_->function(job_->context);
        sem_post(&finished_);
      }
    }
  }

  static VALUE wait_unlocked(VALUE done) {
    rb_thread_call_without_gvl(wait_a_slice, reinterpret_cast<void *>(done), nullptr, nullptr);
    return Qnil;
  }

  static void *wait_a_slice(void *done) {
    constexpr long kSecond = 1'000'000'000;
    timespec until{};
    clock_gettime(CLOCK_MONOTONIC, &until);
    const long nanoseconds = until.tv_nsec + kSliceNanoseconds;
    until = {until.tv_sec + nanoseconds / kSecond, nanoseconds % kSecond};
    *static_cast<bool *>(done) = sem_clockwait(&finished_, CLOCK_MONOTONIC, &until) == 0;
    return nullptr;
  }

  // Only the main thread writes these.
  static inline bool started_;
  static inline const Job *job_;
  static inline sem_t posted_;
  static inline sem_t finished_;
};

[[gnu::noinline]] inline void run_unlocked(Job job) {
  if (job.conn != 0 && rb_thread_current() == rb_thread_main()) {
    if (Aide::run(job)) {
      return;
    }
    job.conn = 0;
  }
  OwnCall::run(job);
}

// An interrupt may raise out of this, before the call or after it.
template <typename Function> void run_unlocked(forebay_conn conn, Function &function) {
  run_unlocked({[](void *context) { (*static_cast<Function *>(context))(); }, &function, conn});
}

} // namespace forebay::ruby
