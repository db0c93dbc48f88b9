#include "txn/commit.h"

#include "pool/runtime.h"
#include "pool/share.h"
#include "pool/text.h"
#include "txn/alarms.h"
#include "txn/cores.h"
#include "txn/parallel.h"

#include <algorithm>

namespace forebay::txn {
namespace {

// Among other commits on busy cores, waking a worker only takes time from them. It is then left to
// those steps that wait this long, as for a distant or frozen server.
constexpr Duration kDelayOnBusyCores = std::chrono::milliseconds(10);

// The database's own refusal keeps its class, so that a caller can tell what is worth a retry.
Error rolled_back_for(const Branch &branch, const Error &cause) {
  const bool refused = cause.status == FOREBAY_DATABASE_ERROR;
  return {refused ? cause.status : FOREBAY_ROLLED_BACK,
          text("the transaction was rolled back, because {} could not commit: {}",
               branch.origin.describe(), cause.message),
          refused ? cause.sqlstate : "", cause.native};
}

void commit_alone(const Branch &branch, Time deadline) {
  try {
    pool::Call call(branch.borrow, time_left(deadline));
    pool::Participant &participant = participant_of(call);
    if (participant.has_work(call)) {
      participant.commit(call);
    }
  } catch (const Error &error) {
    throw error.status == FOREBAY_COMMIT_UNKNOWN ? error : rolled_back_for(branch, error);
  }
}

// Moves those that have work to the front, and gives them.
std::span<Branch> with_work(std::span<Branch> branches, Time deadline) {
  size_t count = 0;
  for (Branch &branch : branches) {
    try {
      pool::Call call(branch.borrow, time_left(deadline));
      if (participant_of(call).has_work(call)) {
        std::swap(branch, branches[count++]);
      }
    } catch (const Error &error) {
      throw rolled_back_for(branch, error);
    }
  }
  return branches.first(count);
}

// For branches with nothing left to roll back, which need no worker.
void release_in_turn(std::span<const Branch> branches) {
  for (const Branch &branch : branches) {
    release(branch.borrow, branch.discard);
  }
}

// Takes the branches, and ends their borrows. Only the first `working` have work.
class TwoPhaseCommit : public std::enable_shared_from_this<TwoPhaseCommit> {
public:
  TwoPhaseCommit(std::vector<Branch> &branches, size_t working,
                 std::shared_ptr<Coordinator> coordinator, std::string transaction, Time deadline)
      : coordinator_(std::move(coordinator)), transaction_(std::move(transaction)),
        deadline_(deadline), parts_(working) {
    if (coordinator_->note_committing(transaction_) && cores_are_busy()) {
      helpers_delay_ = kDelayOnBusyCores;
    }
    branches_.swap(branches); // last, so that they stay the caller's if this throws
  }
  TwoPhaseCommit(const TwoPhaseCommit &) = delete;
  TwoPhaseCommit &operator=(const TwoPhaseCommit &) = delete;
  ~TwoPhaseCommit() { let_go(); }

  void run() {
    Decision decision{transaction_, true, prepare()};
    const Ruling ruling = coordinator_->decisions().decide(std::move(decision), deadline_);
    if (ruling.commit == true) {
      if (!conclude(true)) {
        report(FOREBAY_LOG_WARNING,
               text("the transaction {} is decided, but its timeout has passed, so its branches "
                    "commit in the background",
                    transaction_));
      }
      return;
    }
    if (ruling.failure && ruling.unanswered) {
      throw unknown(ruling.failure->message);
    }
    const bool has_ended = conclude(false);
    // A commit is removed only when no branch is left, so one that was still here proves the abort.
    if (ruling.unanswered && (!has_ended || std::ranges::none_of(parts_, &Part::found))) {
      throw unknown("its reply was lost, and recovery may have finished the transaction since");
    }
    throw Error(FOREBAY_ROLLED_BACK,
                "the transaction was rolled back, because " +
                    (ruling.failure ? "its decision could not be logged: " + ruling.failure->message
                                    : "it took so long to commit that recovery aborted it"));
  }

private:
  struct Part {
    std::optional<std::string> store; // once it is prepared
    std::optional<Error> failure;
    bool finished = false;
    bool found = false; // by the second phase
  };

  static Error unknown(const std::string &cause) {
    return {FOREBAY_COMMIT_UNKNOWN,
            "the decision log may or may not have taken the commit, so check before running the "
            "work again; recovery will end every branch the same way. The log: " +
                cause};
  }

  std::vector<Origin> unfinished() const {
    std::vector<Origin> origins;
    for (size_t index = 0; index < parts_.size(); ++index) {
      if (!parts_[index].finished) {
        origins.push_back(branches_[index].origin);
      }
    }
    return origins;
  }

  template <typename Step> void for_each_part(Step step) {
    const auto take = [&](size_t index) {
      try {
        step(branches_[index], parts_[index]);
      } catch (const std::exception &) {
        parts_[index].failure = current_error();
      }
    };
    in_parallel(parts_.size(), take, helpers_delay_);
  }

  // Gives the stores. With no decision in the log, a failure here can only end in rollback.
  std::vector<std::string> prepare() {
    for_each_part([&](Branch &branch, Part &part) {
      pool::Call call(branch.borrow, time_left(deadline_));
      branch.origin.login = call.login();
      part.store = participant_of(call).prepare(call);
    });
    std::vector<std::string> stores;
    for (size_t index = 0; index < parts_.size(); ++index) {
      if (const std::optional<Error> &failure = parts_[index].failure) {
        Error error = rolled_back_for(branches_[index], *failure);
        conclude(false);
        throw Error(std::move(error));
      }
      stores.push_back(parts_[index].store.value_or(""));
    }
    return stores;
  }

  // The second phase, and the return of the borrows. False if that goes on after the caller has
  // left.
  bool conclude(bool commit) {
    const auto to_the_end = [self = shared_from_this(), commit] {
      self->finish(commit);
      self->let_go();
    };
    // A branch that was not prepared is rolled back on return, which knows no deadline.
    if (deadline_ == kNever || (commit && deadline_ - now() >= kLeastForSecondPhase)) {
      to_the_end();
      return true;
    }
    return run_until(after(deadline_, kLongestOverrun), to_the_end);
  }

  void let_go() {
    if (branches_.empty()) {
      return;
    }
    coordinator_->note_done(transaction_, unfinished());
    const std::vector<Branch> branches = std::exchange(branches_, {});
    if (std::ranges::all_of(parts_, &Part::finished)) {
      release_in_turn(branches);
    } else {
      release_all(branches);
    }
  }

  void finish(bool commit) {
    for_each_part([&](const Branch &branch, Part &part) {
      if (part.store) {
        part.found = finish_prepared(branch.borrow, branch.xid, commit, deadline_);
        part.finished = true;
      }
    });
    for (size_t index = 0; index < parts_.size(); ++index) {
      if (const Part &part = parts_[index]; part.store && part.failure) {
        report(FOREBAY_LOG_WARNING,
               text("{} could not {} the branch {}, so recovery will: {}",
                    branches_[index].origin.describe(), commit ? "commit" : "roll back",
                    branches_[index].xid, part.failure->message));
      }
    }
    if (commit && std::ranges::all_of(parts_, &Part::finished)) {
      coordinator_->decisions().finished(transaction_);
    }
  }

  std::vector<Branch> branches_; // empty once they are returned
  std::shared_ptr<Coordinator> coordinator_;
  std::string transaction_;
  Time deadline_;
  Duration helpers_delay_{};
  std::vector<Part> parts_;
};

} // namespace

void commit_branches(std::vector<Branch> branches, const std::shared_ptr<Coordinator> &coordinator,
                     const std::string &transaction, Time deadline) {
  try {
    const auto working = branches.size() > 1 ? with_work(branches, deadline) : std::span(branches);
    if (working.size() > 1) {
      return std::make_shared<TwoPhaseCommit>(branches, working.size(), coordinator, transaction,
                                              deadline)
          ->run();
    }
    if (!working.empty()) {
      commit_alone(working.front(), deadline);
    }
  } catch (const std::exception &) {
    release_all(branches, deadline);
    throw;
  }
  release_in_turn(branches);
}

} // namespace forebay::txn
