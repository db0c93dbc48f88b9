#include "participant.h"

#include "entry.h"
#include "pool/workers.h"

struct forebay_branches {
  std::vector<std::string> xids;
  bool is_short = false; // of memory
};

namespace forebay::capi {
namespace {

// A callback cannot be severed, so one with a deadline runs on a worker, and owns what it uses.
void run_bounded(pool::Call &call, const char *name,
                 std::function<int32_t(forebay_error **)> callback) {
  const auto work = [name, callback = std::move(callback)] {
    pool::Workers::note(pool::Workers::Doing::callback);
    call_back(name, callback);
  };
  if (!call.has_deadline()) {
    work();
  } else if (!call.run_aside(work)) {
    throw call.interruption();
  }
}

} // namespace

void CallbackParticipant::check(const forebay_adapter &table) {
  const bool local = table.commit != nullptr;
  const bool xa = table.prepare != nullptr;
  if (local != (table.rollback != nullptr) || xa != (table.recover != nullptr) ||
      (!local && (xa || table.begin != nullptr))) {
    throw Error(FOREBAY_INVALID_ARGUMENT,
                "transactions need both `commit` and `rollback`, and two-phase ones `prepare` and "
                "`recover` as well");
  }
}

void CallbackParticipant::run(pool::Call &call, const char *name, Step step,
                              const std::string &xid) {
  run_bounded(call, name, [this, step, xid](forebay_error **error) {
    return step(table_.context, resource_, xid.empty() ? nullptr : xid.c_str(), error);
  });
}

void CallbackParticipant::begin(pool::Call &call, const std::string &xid) {
  if (!xid.empty() && table_.prepare == nullptr) {
    throw Error(FOREBAY_NOT_SUPPORTED, "it has no `prepare` and `recover` callbacks; add them, or "
                                       "set `transactions` to local");
  }
  state_ = State::open;
  xid_ = xid;
  if (table_.begin != nullptr) {
    run(call, "begin", table_.begin, xid);
  }
}

void CallbackParticipant::commit(pool::Call &call) {
  try {
    run(call, "commit", table_.commit, "");
  } catch (Error &error) {
    error.status = call.interrupted() ? FOREBAY_COMMIT_UNKNOWN : error.status;
    throw;
  }
  state_ = State::none;
}

std::string CallbackParticipant::prepare(pool::Call &call) {
  run(call, "prepare", table_.prepare, xid_);
  state_ = State::prepared;
  return store();
}

bool CallbackParticipant::finish(pool::Call &call, const std::string &xid, bool commit) {
  bool found = true;
  try {
    run(call, commit ? "commit" : "rollback", commit ? table_.commit : table_.rollback, xid);
  } catch (const Error &error) {
    found = error.status == FOREBAY_NOT_FOUND ? false : throw error;
  }
  state_ = State::none;
  return found;
}

pool::Participant::Listing CallbackParticipant::list_prepared(pool::Call &call) {
  if (table_.recover == nullptr) {
    return {};
  }
  const auto branches = std::make_shared<forebay_branches>();
  run_bounded(call, "recover", [this, branches](forebay_error **error) {
    return table_.recover(table_.context, resource_, branches.get(), error);
  });
  if (branches->is_short) {
    throw std::bad_alloc();
  }
  return {store(), std::move(branches->xids)};
}

bool CallbackParticipant::end_borrow(pool::Call &call) {
  if (state_ == State::open) {
    call.arm_for_cleanup();
    run(call, "rollback", table_.rollback, "");
  }
  return std::exchange(state_, State::none) != State::prepared;
}

} // namespace forebay::capi

void forebay_branches_add(forebay_branches *branches, const char *xid) {
  if (branches != nullptr && xid != nullptr &&
      forebay::capi::guarded(nullptr, [&] { branches->xids.emplace_back(xid); }) != FOREBAY_OK) {
    branches->is_short = true;
  }
}
