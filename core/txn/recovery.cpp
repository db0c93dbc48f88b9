#include "txn/recovery.h"

#include "pool/text.h"
#include "txn/decisions.h"

#include <algorithm>
#include <map>
#include <set>
#include <thread>

namespace forebay::txn {
namespace {

using Names = std::set<std::string>;

// After the first survey: one to settle, and one for the branches whose sessions ended meanwhile.
constexpr int kMostLaterSurveys = 2;
// A server that refuses everyone must not be sent all of a pool's logins at each pass.
constexpr size_t kMostRefusals = 16;

// Under the first of the store's logins that `suits`, as one must, and that the server lets in.
template <typename Suits> uint64_t borrow_as_any(const Store &store, Suits suits) {
  std::vector<Error> refusals;
  for (const std::optional<pool::Login> &login : store.logins) {
    try {
      if (refusals.size() < kMostRefusals && suits(login)) {
        return store.borrow(login);
      }
    } catch (const Error &error) {
      refusals.push_back(error.status == FOREBAY_LOGIN_REFUSED ? error : throw error);
    }
  }
  throw Error(refusals.at(0));
}

// As `finish_prepared`, under another login if that of `borrow` may not.
bool finish_as_entitled(const Store &store, uint64_t borrow, const std::string &xid, bool commit) {
  try {
    return finish_prepared(borrow, xid, commit, kNever);
  } catch (const Error &error) {
    if (error.status != FOREBAY_LOGIN_REFUSED) {
      throw;
    }
  }
  const std::vector<std::string> users = [&] {
    pool::Call call(borrow);
    call.arm_for_cleanup();
    return participant_of(call).entitled(call, xid);
  }();
  const auto is_entitled = [&](const std::optional<pool::Login> &login) {
    return login && std::ranges::find(users, login->user) != users.end();
  };
  const bool has_one = std::ranges::any_of(store.logins, is_entitled);
  uint64_t other = 0;
  try {
    // The pool's own user has no name here, so it can only be tried.
    other = borrow_as_any(
        store, [&](const auto &login) { return is_entitled(login) || (!has_one && !login); });
    const bool found = finish_prepared(other, xid, commit, kNever);
    release(other);
    return found;
  } catch (Error &error) {
    if (other != 0) {
      release(other);
    }
    if (error.status == FOREBAY_LOGIN_REFUSED && !has_one && !users.empty()) {
      error.message = text("it needs a login such as '{}', and the pool has none; make a request "
                           "with it, or add it to `principals`",
                           users.front());
    }
    throw;
  }
}

// Looks at every store once, and settles those of the `lingering` branches that are still there.
// It only decides those that `were_held` by their sessions at the survey before.
class Survey {
public:
  Survey(Log &log, Names lingering, Names were_held, Recovered &outcome)
      : log_(log), lingering_(std::move(lingering)), were_held_(std::move(were_held)),
        outcome_(outcome) {}

  void run(std::span<const Store> stores) {
    read_log();
    for (const Store &store : stores) {
      visit(store);
    }
    remove_finished();
    for (auto &[xid, doubt] : doubts_) {
      outcome_.in_doubt.push_back(std::move(doubt));
    }
  }

  // Forebay's branches, of any log.
  const Names &prepared() const { return prepared_; }
  const Names &held() const { return held_; }
  bool saw_a_session_end() const {
    return std::ranges::any_of(were_held_, [&](const std::string &xid) {
      return prepared_.contains(xid) && !held_.contains(xid);
    });
  }

private:
  // Before the stores: a commit is logged only once all its branches are prepared, so one that is
  // read here, and whose branches are not found afterwards, has finished.
  void read_log() {
    try {
      name_ = log_.name();
      commits_ = log_.commits();
    } catch (const std::exception &) {
      outcome_.failure = current_error();
      name_.reset();
    }
  }

  void visit(const Store &store) {
    uint64_t borrow = 0;
    try {
      borrow = borrow_as_any(store, [](const auto &) { return true; });
      pool::Participant::Listing listing = list(borrow);
      std::map<std::string, std::string> reasons;
      for (const std::string &xid : listing.xids) {
        if (lingering_.contains(xid)) {
          reasons[xid] = settle(store, borrow, xid);
        }
      }
      if (!reasons.empty()) {
        listing = list(borrow); // only this shows that a branch is gone
      }
      // Another pool on the same store may have had less luck.
      for (const auto &[xid, reason] : reasons) {
        doubts_.erase(xid);
        prepared_.erase(xid);
      }
      for (const std::string &xid : listing.xids) {
        prepared_.insert(xid);
        held_.insert(xid); // until the store says otherwise
        if (const auto reason = reasons.find(xid); reason != reasons.end()) {
          doubts_[xid] = {store.name, xid, reason->second};
        }
      }
      listed_.insert(listing.store);
      for (const std::string &xid : listing.xids) {
        if (!is_held(borrow, xid)) {
          held_.erase(xid);
        }
      }
    } catch (const std::exception &) {
      outcome_.in_doubt.push_back(
          {store.name, "", "its branches could not be listed: " + current_error().message});
    }
    if (borrow != 0) {
      release(borrow);
    }
  }

  static pool::Participant::Listing list(uint64_t borrow) {
    pool::Call call(borrow);
    call.arm_for_cleanup();
    pool::Participant::Listing listing = participant_of(call).list_prepared(call);
    std::erase_if(listing.xids, [](const std::string &xid) { return !parse_xid(xid); });
    return listing;
  }

  static bool is_held(uint64_t borrow, const std::string &xid) {
    pool::Call call(borrow);
    call.arm_for_cleanup();
    return participant_of(call).is_held(call, xid);
  }

  // Gives what to say if the branch is still there afterwards.
  std::string settle(const Store &store, uint64_t borrow, const std::string &name) {
    const Xid xid = parse_xid(name).value_or(Xid{});
    if (!name_) {
      return "the decision log cannot be used: " + failure_message();
    }
    if (xid.log.id != name_->id) {
      return explain_other_log(xid.log, *name_);
    }
    const Ruling ruling = decide_alone(log_, {xid.transaction, false});
    if (!ruling.commit) {
      outcome_.failure = ruling.failure;
      name_.reset();
      return "its decision could not be read: " + failure_message();
    }
    const char *verb = *ruling.commit ? "commit" : "roll back";
    try {
      if (!were_held_.contains(name) && finish_as_entitled(store, borrow, name, *ruling.commit)) {
        ++(*ruling.commit ? outcome_.committed : outcome_.rolled_back);
      }
      return text("it is to {}, but the session that prepared it still holds it; that process may "
                  "be paused, or cut off from the server",
                  verb);
    } catch (const Error &error) {
      return text("it is to {}, but that failed: {}", verb, error.message);
    }
  }

  std::string failure_message() const { return outcome_.failure ? outcome_.failure->message : ""; }

  std::string explain_other_log(const LogName &theirs, const LogName &ours) {
    if (theirs.place != ours.place) {
      return text("it belongs to the log {:016x}, and this process has the log {:016x}; only "
                  "recovery with its own log can settle it",
                  theirs.id, ours.id);
    }
    const Error lost(FOREBAY_LOG_UNUSABLE,
                     text("the decision log {:016x} is lost: another, {:016x}, is now in its "
                          "place. Restore it, or end its prepared branches by hand",
                          theirs.id, ours.id));
    outcome_.failure = lost;
    return lost.message;
  }

  // A store that no pool reached this time may still hold a branch, whatever the reason.
  void remove_finished() {
    Names unfinished;
    for (const std::string &xid : prepared_) {
      unfinished.insert(parse_xid(xid).value_or(Xid{}).transaction);
    }
    const auto was_listed = [&](const std::string &store) {
      return !store.empty() && listed_.contains(store);
    };
    std::vector<std::string> finished;
    for (const Decision &commit : commits_) {
      if (!unfinished.contains(commit.transaction) && !commit.stores.empty() &&
          std::ranges::all_of(commit.stores, was_listed)) {
        finished.push_back(commit.transaction);
      }
    }
    try {
      log_.remove_commits(finished);
    } catch (const std::exception &) {
      outcome_.failure = current_error();
    }
  }

  Log &log_;
  const Names lingering_;
  const Names were_held_;
  Recovered &outcome_;
  std::optional<LogName> name_; // empty if the log has failed
  std::vector<Decision> commits_;
  Names prepared_;
  Names held_;
  Names listed_; // stores
  std::map<std::string, Doubt> doubts_;
};

} // namespace

Recovered recover(Log &log, std::span<const Store> stores, Duration patience,
                  const std::function<bool(const std::string &)> &is_committing) {
  Recovered outcome;
  auto survey = std::make_unique<Survey>(log, Names(), Names(), outcome);
  survey->run(stores);
  const auto without_own = [&](Names xids) {
    std::erase_if(xids, [&](const std::string &xid) {
      return is_committing(parse_xid(xid).value_or(Xid{}).transaction);
    });
    return xids;
  };
  bool looks_again = !without_own(survey->prepared()).empty();
  for (int count = 0; looks_again && count < kMostLaterSurveys; ++count) {
    // Most belong to commits that are under way in other processes, which an abort would fail.
    std::this_thread::sleep_for(patience);
    outcome = {outcome.committed, outcome.rolled_back};
    survey =
        std::make_unique<Survey>(log, without_own(survey->prepared()), survey->held(), outcome);
    survey->run(stores);
    looks_again = survey->saw_a_session_end();
  }
  return outcome;
}

} // namespace forebay::txn
