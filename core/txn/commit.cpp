#include "txn/commit.h"

#include "pool/runtime.h"
#include "pool/share.h"
#include "pool/text.h"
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

class TwoPhaseCommit {
public:
  TwoPhaseCommit(std::span<const Branch> branches, Coordinator &coordinator,
                 const std::string &transaction, Time deadline)
      : branches_(branches), coordinator_(coordinator), transaction_(transaction),
        deadline_(deadline), parts_(branches.size()) {
    if (coordinator_.note_committing(transaction_) && cores_are_busy()) {
      helpers_delay_ = kDelayOnBusyCores;
    }
  }
  TwoPhaseCommit(const TwoPhaseCommit &) = delete;
  TwoPhaseCommit &operator=(const TwoPhaseCommit &) = delete;
  ~TwoPhaseCommit() { coordinator_.note_done(transaction_, unfinished()); }

  void run() {
    Decision decision{transaction_, true, prepare()};
    const Ruling ruling = coordinator_.decisions().decide(std::move(decision), deadline_);
    if (ruling.commit == true) {
      finish(true);
      if (unfinished().empty()) {
        coordinator_.decisions().finished(transaction_);
      }
      return;
    }
    if (ruling.failure && ruling.unanswered) {
      throw unknown(ruling.failure->message);
    }
    finish(false);
    // A commit is removed only when no branch is left, so one that was still here proves the abort.
    if (ruling.unanswered && std::ranges::none_of(parts_, &Part::found)) {
      throw unknown("its reply was lost, and recovery has finished the transaction since");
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
    for_each_part([&](const Branch &branch, Part &part) {
      pool::Call call(branch.borrow, time_left(deadline_));
      part.store = participant_of(call).prepare(call);
    });
    std::vector<std::string> stores;
    for (size_t index = 0; index < parts_.size(); ++index) {
      if (const std::optional<Error> failure = parts_[index].failure) {
        finish(false);
        throw rolled_back_for(branches_[index], *failure);
      }
      stores.push_back(parts_[index].store.value_or(""));
    }
    return stores;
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
  }

  std::span<const Branch> branches_;
  Coordinator &coordinator_;
  const std::string &transaction_;
  Time deadline_;
  Duration helpers_delay_{};
  std::vector<Part> parts_;
};

} // namespace

void commit_branches(std::span<Branch> branches, Coordinator *coordinator,
                     const std::string &transaction, Time deadline) {
  try {
    const auto working = branches.size() > 1 ? with_work(branches, deadline) : branches;
    if (working.size() > 1) {
      TwoPhaseCommit(working, *coordinator, transaction, deadline).run();
    } else if (!working.empty()) {
      commit_alone(working.front(), deadline);
    }
  } catch (const std::exception &) {
    release_all(branches);
    throw;
  }
  // Nothing is left to roll back, so no worker is needed.
  for (const Branch &branch : branches) {
    release(branch.borrow, branch.discard);
  }
}

} // namespace forebay::txn
