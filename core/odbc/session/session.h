#pragma once

#include "odbc/link/statement_cache.h"
#include "odbc/retry/journal.h"
#include "odbc/session/cursors.h"
#include "odbc/session/footprint.h"
#include "odbc/session/insert_ids.h"
#include "odbc/session/label_keeper.h"
#include "odbc/session/socket.h"
#include "odbc/session/transaction.h"
#include "odbc/source.h"
#include "pool/adapter.h"

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>

namespace forebay::odbc {

struct Request {
  std::string_view sql;
  Parameters parameters;
  std::optional<Duration> timeout; // empty means the pool's
  // If not empty, runs in place of `sql`: the same write, fitted to all the rows in `parameters`.
  std::string_view widened;
  size_t array_rows = 0; // if not 0, `widened` has the markers of one row, and takes an array
};

// What it would mean if the running call never got its reply.
enum class Hazard {
  harmless,  // nothing has happened that a fresh session would lack, so it may run again
  lost_work, // the borrow's work is gone
  unknown,   // work may have been committed
  abandoned  // the caller has gone, and reported one of the above; nothing more may be sent
};

// For an attribute that is 0 or 1.
bool is_switched_on(int32_t name, const forebay_value &value);

// One pooled connection, and all that its borrowers have done to it. Deadlines, lost connections
// and retries are the business of calls.h, through which borrowers reach it.
class Session final : public pool::Resource {
public:
  Session(std::shared_ptr<const Source> source, std::unique_ptr<Link> link);

  // Proves the socket and applies the settings. If it throws, call `close`.
  void start(int first_descriptor, const pool::Order &order);

  // The pool's side, in session.cpp.
  pool::Settled settle(pool::Call &call) override;
  bool settles_at_once() const override;
  void validate() override;
  bool reset() override;
  void close() override;
  void cancel() override { link_->cancel(); }
  void sever() noexcept override;
  void forsake() noexcept override { socket_.forsake(); }
  bool irreplaceable() const override { return transient_; }

  // In upkeep.cpp.
  void upkeep() override;
  bool is_soiled() override;

  // The borrower's side, in borrow.cpp. Errors are as the link gives them.
  std::unique_ptr<Block> execute(const Request &request);
  std::unique_ptr<Block> fetch(forebay_cursor cursor);
  // Lets `look` read from the server, unseen by the borrower, who has run a statement already.
  void inspect(const std::function<void(Session &)> &look);
  void commit();
  void rollback();
  // Commit before switching it on.
  void set_autocommit(bool on);
  // Gets ready to lend the raw handle.
  void expose(bool leaves_no_state);
  void end_transaction_of_borrow();

  // In inquiry.cpp.
  std::unique_ptr<Block> catalog(int32_t function, Parameters arguments);
  std::unique_ptr<Block> info(int32_t type);
  // One of FOREBAY_EFFECT_*.
  int32_t effect_of(std::string_view sql) const;
  // Any but autocommit.
  void set_attribute(int32_t name, const forebay_value &value);

  // In raw.cpp. The first is for a call that `stays_local`.
  bool stays_local(int32_t kind) const;
  void run_local(const forebay_raw_call &call);
  void run_raw(const forebay_raw_call &call);

  // Labels, in labelled.cpp.
  void relabel(pool::Call &call, std::span<const pool::LabelChange> changes) override;
  pool::Labels labels_as_set() const override { return label_keeper_.as_set(); }
  bool in_transaction(pool::Call &call) override;
  bool is_labelled() const { return label_keeper_.is_labelled(); }

  // Its node, in node.cpp.
  pool::Findings survey(const pool::Survey &survey) override;
  // True, once, after an error that may mean that the node can no longer serve.
  bool take_doubt() { return std::exchange(doubts_node_, false); }

  // Transaction scopes, in enlisted.cpp.
  pool::Participant *participant() override;
  void enlist(const std::string &xid);
  void refuse_ending_in_scope() const;
  void check_branch();
  bool has_branch_work();
  void prepare_branch();
  bool finish_prepared(const std::string &xid, bool commit);
  std::vector<std::string> list_prepared();
  const std::string &store() const { return store_; }

  // True if nothing of the borrow has reached the server, and it is dead or soiled.
  bool is_unfit_unused();
  bool died_unused() override;
  bool look_at_once() override;
  bool is_lost(const Error &error) const;
  // True if a call could block with no way to end it.
  bool can_hang() const { return vendor_.traits.remote && !socket_.is_proved(); }
  // Shared, so that a caller who gave up on a call can still read it.
  const std::shared_ptr<std::atomic<Hazard>> &hazard() const { return hazard_; }
  // True if the last statement only read.
  bool only_read() const { return only_read_; }

  const Vendor &vendor() const { return vendor_; }
  const Settings &settings() const { return settings_; }
  const Keywords &keywords() const { return source_->keywords; }
  Link &link() { return *link_; }
  Cursors &cursors() { return cursors_; }
  Transaction &transaction() { return transaction_; }
  // Null unless the borrow is an attempt of a `Run`.
  std::shared_ptr<Journal> &journal() { return journal_; }

private:
  void prove_socket(int first_descriptor, std::optional<int> port);
  void learn_two_phase();
  void finish_setup();
  void run_init_sql();
  void use_autocommit(bool on);
  void use_catalogue(const std::string &viewpoint);
  void forget_borrow();
  void report_schema_changes();
  void ask_for_check(pool::Call &call);
  // True if it has, which took a round trip.
  bool check_earlier_borrows();
  bool is_time_to_check_file();
  bool is_dead();

  void set_isolation(const forebay_value &level);
  void set_read_only(bool on);
  void set_driver_attribute(int32_t name, const forebay_value &value);
  void note_reshaping();
  void begin_reshaping();
  bool is_read_only() const { return settings_.read_only || made_read_only_; }

  int32_t attach(const forebay_raw_call &call, void *&hstmt);
  void *attach_or_throw(const forebay_raw_call &call);
  int32_t make_raw_call(const forebay_raw_call &call, void *hstmt, bool may_change_session);
  void execute_raw(const forebay_raw_call &call);
  void end_loan();

  void ask_for_transaction();
  void follow_role();
  void note_state_change();
  void note_temporaries(const Verdict &verdict);
  void read_catalogue_for_labels(Verdict &verdict);
  void keep_state();

  const Verdict &verdict_of(StatementCache::Lease &lease, std::string_view sql);
  void refuse_if_read_only(const Verdict &verdict) const;
  Stakes begin_statement(const Verdict &verdict);
  void note_success(const Verdict &verdict);
  void note_failure(const Verdict &verdict, const Error &error, Hazard hazard_before);
  void clear_insert_ids();
  void note_effects(const Verdict &verdict, bool succeeded);
  void expect(Hazard hazard);
  Hazard hazard_so_far() const;
  void note_lasting_work();

  // Before what may commit, whose outcome would be unknown if it were sent.
  void refuse_if_cut_off() const;
  Blame blame_for(const Error &error);
  // After a statement's error. `if_refused` is the hazard once the node is known to have refused
  // it; empty if it may have done a part.
  void suspect_node(const Error &error, std::optional<Hazard> if_refused);

  std::shared_ptr<const Source> source_;
  const Vendor &vendor_;
  const Settings &settings_;
  std::unique_ptr<Link> link_;
  Socket socket_;
  StatementCache cache_;
  Cursors cursors_;
  Transaction transaction_;
  InsertIdTracker insert_ids_;
  std::shared_ptr<std::atomic<Hazard>> hazard_ = std::make_shared<std::atomic<Hazard>>();
  LabelKeeper label_keeper_{labels};
  std::string viewpoint_; // of its login; empty for the pool's own
  std::string node_;      // empty in a pool with no nodes
  std::shared_ptr<Catalogue> catalogue_;
  Time returned_at_{}; // from the last borrow that was taken to leave no state
  std::chrono::nanoseconds file_checked_at_{};
  bool transient_ = false;
  pool::Role role_ = pool::Role::primary; // as of the last survey
  bool writes_by_default_ = false;
  bool doubts_node_ = false;
  bool is_turned_away_ = false; // by its node, so it is as good as lost
  std::string obstacle_;        // to two-phase commit
  std::string store_;

  // Of this borrow.
  bool used_ = false;
  bool exposed_ = false;
  bool only_read_ = false;
  bool was_looked_at_ = false;
  bool changed_schema_ = false;
  bool may_have_changed_schema_ = false;
  bool has_new_state_ = false;
  forebay_loan loan_{};                   // for raw calls; its number is 0 until the first
  Hazard raw_hazard_ = Hazard::lost_work; // of the results that the last of them has yet to give
  bool began_in_sql_ = false;             // perhaps READ ONLY
  std::shared_ptr<Journal> journal_;

  // Since the last reset.
  bool dirty_ = false;
  bool driver_touched_ = false;
  bool beyond_reset_ = false;
  bool made_read_only_ = false;
  bool took_role_ = false; // to finish a branch
  std::set<Temporary> temporaries_;
  Footprint footprint_;
};

} // namespace forebay::odbc
