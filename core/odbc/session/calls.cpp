#include "odbc/session/calls.h"

#include "pool/text.h"

#include <sqlext.h>

#include <typeinfo>
#include <vector>

namespace forebay::odbc {
namespace {

using pool::Call;
using Rows = std::unique_ptr<Block>;

// Thrown for a lost connection whose call may run again on another. It is not yet reported.
struct Repeatable : Error {
  using Error::Error;
};

// A request's text and parameters, for a worker that may outlive the caller's.
struct RequestCopy {
  explicit RequestCopy(const Request &request)
      : sql(request.sql), widened(request.widened),
        values(request.parameters.begin(), request.parameters.end()) {
    data.reserve(values.size());
    for (forebay_value &value : values) {
      if (has_data(value.type) && value.data != nullptr) {
        value.data = data.emplace_back(value.data, value.size).data();
      }
    }
  }

  std::string sql;
  std::string widened;
  std::vector<forebay_value> values;
  std::vector<std::string> data;
};

Session &session_of(Call &call) {
  pool::Resource &resource = call.resource();
  if (typeid(resource) != typeid(Session)) {
    throw Error(FOREBAY_NOT_SUPPORTED, "this pool does not hold ODBC connections");
  }
  return static_cast<Session &>(resource);
}

Error commit_unknown(const Error &cause) {
  return {FOREBAY_COMMIT_UNKNOWN,
          text("the work may or may not have been committed, so check before running it again: {}",
               cause.message),
          "", cause.native};
}

// Throws what the database's `error` means to the borrower.
[[noreturn]] void explain(Call &call, Session &session, const Error &error) {
  if (session.take_doubt()) {
    call.report_doubt();
  }
  const Hazard hazard = *session.hazard();
  if (!session.is_lost(error)) {
    if (hazard == Hazard::unknown && has_code(error, session.vendor().traits.codes.unsure)) {
      throw commit_unknown(error);
    }
    throw call.interrupted() ? call.interruption() : error;
  }
  const std::string message = "the connection was lost: " + error.message;
  if (hazard == Hazard::harmless && !call.interrupted()) {
    throw Repeatable(FOREBAY_CONNECTION_LOST, message, "", error.native);
  }
  const Error cause = call.interrupted()
                          ? call.interruption()
                          : Error(FOREBAY_CONNECTION_LOST, message, "", error.native);
  call.report_lost();
  throw hazard == Hazard::unknown ? commit_unknown(cause) : cause;
}

bool goes_aside(const Call &call, const Session &session) {
  return session.can_hang() && call.has_deadline();
}

Rows run_aside(Call &call, Session &session, std::function<Rows(Session &)> work) {
  const auto hazard = session.hazard();
  const auto rows = std::make_shared<Rows>();
  hazard->store(Hazard::lost_work);
  if (!call.run_aside([&session, rows, work = std::move(work)] { *rows = work(session); })) {
    throw hazard->exchange(Hazard::abandoned) == Hazard::unknown
        ? commit_unknown(call.interruption())
        : call.interruption();
  }
  return std::move(*rows);
}

void note_failure(Journal &journal, const Vendor &vendor, const Error &error) {
  if (error.status == FOREBAY_CONNECTION_LOST) {
    journal.setback = Journal::Setback::lost;
  } else if (error.status == FOREBAY_DATABASE_ERROR && vendor.is_conflict(error)) {
    journal.setback = Journal::Setback::conflict;
  } else if (error.status == FOREBAY_COMMIT_UNKNOWN || error.status == FOREBAY_QUERY_TIMEOUT ||
             error.status == FOREBAY_CANCELLED) { // a commit that was stopped may have gone through
    journal.has_lasting_work = true;
  }
}

// Work on the borrower's own buffers, which no worker may outlive.
struct RawWork {
  const forebay_raw_call &raw;
  Rows operator()(Session &session) const {
    session.run_raw(raw);
    return nullptr;
  }
};

// Any other `work` must own what it uses if the call `goes_aside`.
template <typename Work> Rows run_explained(Call &call, Session &session, const Work &work) {
  try {
    const bool aside = !std::is_same_v<Work, RawWork> && goes_aside(call, session);
    return aside ? run_aside(call, session, work) : work(session);
  } catch (const Error &error) {
    if (error.status != FOREBAY_DATABASE_ERROR) {
      throw;
    }
    explain(call, session, error);
  }
}

template <typename Work> Rows attempt(Call &call, Session &session, const Work &work) {
  // Taken now, since a call that is given up leaves the session to a worker.
  Journal *const journal = session.journal().get();
  const Vendor &vendor = session.vendor();
  try {
    return run_explained(call, session, work);
  } catch (const Error &error) {
    if (journal != nullptr) {
      note_failure(*journal, vendor, error);
    }
    throw;
  }
}

void attempt(Call &call, Session &session, void (Session::*method)()) {
  attempt(call, session, [method](Session &session) {
    (session.*method)();
    return Rows();
  });
}

void replace(Call &call) {
  const bool autocommit = session_of(call).transaction().autocommit();
  std::shared_ptr<Journal> journal = session_of(call).journal();
  const Enlistment enlistment = session_of(call).transaction().enlistment();
  call.replace_resource();
  if (enlistment.guards) {
    try {
      session_of(call).enlist(enlistment.xid);
    } catch (const Error &) { // the new server cannot prepare, and no work may run unguarded
      call.report_lost();
      throw;
    }
    session_of(call).transaction().enlistment() = enlistment;
  }
  session_of(call).journal() = std::move(journal);
  session_of(call).transaction().choose_autocommit(autocommit);
}

Session &live_session(Call &call) {
  Session *session = &session_of(call);
  while (session->is_unfit_unused()) {
    if (session->is_labelled()) {
      call.report_lost();
      throw Error(FOREBAY_CONNECTION_LOST,
                  "the connection was lost while it was idle, or proved unclean, and the state "
                  "under its labels is gone; nothing has run, so return it and acquire another");
    }
    replace(call);
    session = &session_of(call);
  }
  return *session;
}

// Runs `step` on a live session, and once more on another if it was lost with no harm done. With
// `as_it_is`, the first is the borrow's own, dead or alive.
template <typename Step> auto with_retry(Call &call, const Step &step, bool as_it_is = false) {
  for (bool is_last = false;; is_last = true) {
    try {
      return step(as_it_is && !is_last ? session_of(call) : live_session(call));
    } catch (const Repeatable &) {
      if (is_last) {
        call.report_lost();
        throw;
      }
    }
    replace(call);
  }
}

// Runs `ask(session, values)` as a statement would run.
template <typename Ask> Rows inquire(Call &call, Parameters values, Ask ask) {
  const auto copy = std::make_shared<const RequestCopy>(Request{.parameters = values});
  return with_retry(call, [&](Session &session) {
    return attempt(call, session, [copy, ask](Session &s) { return ask(s, copy->values); });
  });
}

void clean_up(Call &call, void (Session::*method)()) {
  if (session_of(call).transaction().may_be_open()) {
    tend(call, method);
  }
}

} // namespace

void tend(Call &call, void (Session::*step)()) {
  Session &session = session_of(call);
  if (session.vendor().traits.remote) {
    call.arm_for_cleanup();
  }
  attempt(call, session, step);
}

Rows execute(Call &call, const Request &request) {
  return with_retry(call, [&](Session &session) {
    std::shared_ptr<const RequestCopy> copy;
    Request own = request;
    if (goes_aside(call, session)) {
      copy = std::make_shared<const RequestCopy>(request);
      own = {copy->sql, copy->values, request.timeout, copy->widened, request.array_rows};
    }
    Rows rows = attempt(call, session, [own, copy](Session &s) { return s.execute(own); });
    // A server may answer a cancelled read with the rows that it had so far.
    if (session.only_read() && call.interrupted()) {
      if (rows->more != 0) {
        session.cursors().close(rows->more);
      }
      throw call.interruption();
    }
    if (rows->more != 0 && call.share() != 0) {
      session.cursors().note_share(rows->more, call.share());
    }
    return rows;
  });
}

Rows fetch(Call &call, forebay_cursor cursor) {
  Session &session = session_of(call);
  if (const auto timeout = session.cursors().at(cursor).timeout) {
    call.arm(*timeout);
  }
  return attempt(call, session, [cursor](Session &s) { return s.fetch(cursor); });
}

void close_cursor(Call &call, forebay_cursor cursor) { session_of(call).cursors().close(cursor); }

void inspect(Call &call, std::function<void(Session &)> look) {
  perform(call, [look = std::move(look)](Session &session) { session.inspect(look); });
}

void perform(Call &call, const std::function<void(Session &)> &step) {
  attempt(call, session_of(call), [step](Session &session) {
    step(session);
    return Rows();
  });
}

void perform_afresh(Call &call, const std::function<void(Session &)> &step) {
  with_retry(call, [&](Session & /*session*/) { perform(call, step); });
}

void commit(Call &call) {
  Session &session = session_of(call);
  try {
    attempt(call, session, &Session::commit);
  } catch (const Error &error) {
    // A server that is told to stop may report an error although it has committed.
    const bool was_stopped =
        error.status == FOREBAY_QUERY_TIMEOUT || error.status == FOREBAY_CANCELLED;
    throw was_stopped ? commit_unknown(error) : error;
  }
}

void rollback(Call &call) { clean_up(call, &Session::rollback); }

void roll_back_borrow(Call &call) { clean_up(call, &Session::end_transaction_of_borrow); }

bool autocommit(Call &call) { return session_of(call).transaction().autocommit(); }

void set_autocommit(Call &call, bool on) {
  if (on && !autocommit(call)) {
    commit(call);
  }
  perform(call, [on](Session &session) { session.set_autocommit(on); });
}

const Vendor &keep_journal(Call &call, std::shared_ptr<Journal> journal) {
  Session &session = session_of(call);
  // Work from before the attempt would not be done again. A set-up of labels has been committed.
  journal->has_lasting_work = !session.transaction().is_fresh();
  session.transaction().choose_autocommit(false);
  session.journal() = std::move(journal);
  return session.vendor();
}

Rows catalog(Call &call, int32_t function, Parameters arguments) {
  return inquire(call, arguments, [function](Session &session, Parameters values) {
    return session.catalog(function, values);
  });
}

Rows info(Call &call, int32_t type) {
  return inquire(call, {}, [type](Session &session, Parameters) { return session.info(type); });
}

int32_t effect_of(Call &call, std::string_view sql) { return session_of(call).effect_of(sql); }

void set_attribute(Call &call, int32_t name, const forebay_value &value) {
  if (name == SQL_ATTR_AUTOCOMMIT) {
    return set_autocommit(call, is_switched_on(name, value));
  }
  inquire(call, {&value, 1}, [name](Session &session, Parameters values) {
    session.set_attribute(name, values[0]);
    return Rows();
  });
}

void run_raw(Call &call, const forebay_raw_call &raw) {
  Session &session = session_of(call);
  if (session.stays_local(raw.kind)) {
    return session.run_local(raw);
  }
  if (raw.kind == FOREBAY_RAW_FREE && session.vendor().traits.remote) {
    call.arm_for_cleanup();
  }
  if (raw.kind == FOREBAY_RAW_FETCH || raw.kind == FOREBAY_RAW_CONTINUE ||
      raw.kind == FOREBAY_RAW_FREE) {
    attempt(call, session, RawWork{raw});
    return;
  }
  const auto make_call = [&](Session &current) {
    attempt(call, current, RawWork{raw});
    if (raw.kind == FOREBAY_RAW_EXECUTE && current.only_read() && call.interrupted()) {
      throw call.interruption(); // its rows may be only those that the server had so far
    }
  };
  // Drivers answer most questions by themselves. unixODBC asks several within a connect, whose
  // timeout a wait for another connection would pass.
  with_retry(call, make_call, raw.kind == FOREBAY_RAW_ASK);
}

void *lend_hdbc(Call &call, bool leaves_no_state) {
  call.expose();
  return with_retry(call, [&](Session &session) {
    attempt(call, session, [leaves_no_state](Session &s) {
      s.expose(leaves_no_state);
      return Rows();
    });
    return session.link().lend_hdbc();
  });
}

} // namespace forebay::odbc
