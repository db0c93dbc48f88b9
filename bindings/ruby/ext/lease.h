#pragma once

// Native::Lease owns a borrow, a wait or a scope. It is in C because Ruby code can be interrupted
// between any two steps, even in an `ensure`.

#include "frame.h"
#include "unlocked.h"

#include <utility>

namespace forebay::ruby {

class Lease {
public:
  using End = int32_t (*)(uint64_t, forebay_error **);

  static void define(VALUE native) {
    const VALUE type = rb_define_class_under(native, "Lease", rb_cObject);
    rb_define_alloc_func(type, allocate);
    rb_define_method(type, "close", close, 0);
    rb_define_singleton_method(native, "handle", handle, 1);
    rb_define_singleton_method(native, "open?", open, 1);
    rb_define_singleton_method(native, "hold", hold, 2);
    rb_define_singleton_method(native, "borrow_at_once", borrow_at_once, 2);
  }

  // Where a call is to store its handle.
  static uint64_t *receive(VALUE object, End end) {
    Lease &self = of(object);
    self.end_ = end;
    return &self.handle_;
  }

private:
  // Ruby's own numbers for how a block was left.
  enum Exit { kEnd = 0, kReturn = 1, kBreak = 2 };

  struct Holding {
    VALUE object;
    int exit;
  };

  static Lease &of(VALUE object) {
    return *static_cast<Lease *>(rb_check_typeddata(object, &kType));
  }

  static VALUE allocate(VALUE type) {
    return rb_data_typed_object_zalloc(type, sizeof(Lease), &kType);
  }

  static VALUE open(VALUE /*native*/, VALUE object) {
    return of(object).is_open() ? Qtrue : Qfalse;
  }

  static VALUE handle(VALUE /*native*/, VALUE object) {
    Lease &self = of(object);
    self.used_ = true;
    return LL2NUM(static_cast<int64_t>(self.handle_));
  }

  // A plain borrow that needs no wait. The slow one reports what is wrong.
  static VALUE borrow_at_once(VALUE /*native*/, VALUE pool, VALUE object) {
    forebay_conn *conn = receive(object, forebay_release);
    return forebay_try_acquire(NUM2LL(pool), nullptr, conn, nullptr) == FOREBAY_OK ? Qtrue : Qfalse;
  }

  bool is_open() const { return end_ != nullptr && handle_ != 0; }

  // Whether ending it may mean a rollback.
  bool may_block() const { return is_open() && used_ && end_ != forebay_wait_cancel; }

  // An interrupt may raise before the unlocked call begins. Ending a handle twice does no harm.
  static VALUE close(VALUE object) {
    Lease &self = of(object);
    return self.may_block() && !self.release_at_once()
               ? rb_ensure(end_unlocked, object, end_now, object)
               : end_now(object);
  }

  bool release_at_once() {
    if (end_ == forebay_release && forebay_try_release(handle_, nullptr) == FOREBAY_OK) {
      end_ = nullptr;
    }
    return end_ == nullptr;
  }

  static VALUE end_unlocked(VALUE object) {
    Lease &self = of(object);
    auto call = [end = self.end_, handle = self.handle_] { end(handle, nullptr); };
    run_unlocked(0, call);
    self.end_ = nullptr;
    return Qnil;
  }

  static VALUE end_now(VALUE object) {
    of(object).end();
    return Qnil;
  }

  void end() {
    if (is_open()) {
      std::exchange(end_, nullptr)(handle_, nullptr);
    }
  }

  // Runs the block, and closes. If it used the handle, what comes first depends on whether it
  // ended well; a throw did not, since Timeout unwinds by one. With `keep`, only a bad end closes.
  static VALUE hold(VALUE /*native*/, VALUE object, VALUE keep) {
    Holding holding{object, kEnd};
    if (RTEST(keep)) {
      const VALUE context = reinterpret_cast<VALUE>(&holding);
      return rb_ensure(work, context, close_unless_ended, context);
    }
    return rb_ensure(work_and_settle, reinterpret_cast<VALUE>(&holding), close, object);
  }

  static VALUE close_unless_ended(VALUE context) {
    const auto &[object, exit] = *reinterpret_cast<Holding *>(context);
    return exit == kEnd ? Qnil : close(object);
  }

  static VALUE work_and_settle(VALUE holding) { return rb_ensure(work, holding, settle, holding); }

  static VALUE work(VALUE context) {
    auto &holding = *reinterpret_cast<Holding *>(context);
    const VALUE result = rb_protect(rb_yield, holding.object, &holding.exit);
    if (holding.exit != kEnd) {
      rb_jump_tag(holding.exit);
    }
    return result;
  }

  static VALUE settle(VALUE context) {
    const auto &[object, exit] = *reinterpret_cast<Holding *>(context);
    const bool ended_well = exit == kEnd || exit == kReturn || exit == kBreak;
    Lease &self = of(object);
    if (!self.may_block() || (ended_well ? self.end_well() : self.end_ == forebay_txn_rollback)) {
      return Qnil;
    }
    return rb_funcall(object, rb_intern("settle"), 1, ended_well ? Qtrue : Qfalse);
  }

  // False if it may take a commit, which an interrupt must be able to cancel.
  bool end_well() {
    if (end_ != forebay_txn_rollback) {
      return release_at_once();
    }
    commit_scope();
    return true;
  }

  void commit_scope() {
    Frame frame;
    forebay_error **const error = frame.call().checked();
    int32_t status = FOREBAY_OK;
    auto commit = [&, handle = handle_] { status = forebay_txn_commit(handle, error); };
    run_unlocked(0, commit);
    end_ = nullptr;
    frame.call().finish(status);
    frame.write();
  }

  // The collector must not wait on a server.
  static void drop(void *data) {
    auto &self = *static_cast<Lease *>(data);
    if (self.may_block()) {
      auto *copy = new Lease(self);
      if (pthread_t thread{}; start_thread(thread, end_copy, copy)) {
        pthread_detach(thread);
      } else {
        end_copy(copy);
      }
    } else {
      self.end();
    }
    ruby_xfree(data);
  }

  static void *end_copy(void *data) {
    auto *copy = static_cast<Lease *>(data);
    copy->end();
    delete copy;
    return nullptr;
  }

  static inline const rb_data_type_t kType = {.wrap_struct_name = "Forebay lease",
                                              .function = {.dfree = drop},
                                              .flags = RUBY_TYPED_FREE_IMMEDIATELY |
                                                       RUBY_TYPED_WB_PROTECTED};

  uint64_t handle_;
  End end_; // null once it has ended
  bool used_;
};

} // namespace forebay::ruby
