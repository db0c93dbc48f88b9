#include "odbc/link/libpq_probes.h"

#include "odbc/link/libpq.h"
#include "pool/text.h"

#include <poll.h>

#include <array>
#include <memory>
#include <vector>

namespace forebay::odbc {
namespace {

bool becomes_ready(const void *pgconn, short events, int milliseconds) {
  pollfd watch{.fd = libpq().socket(pgconn), .events = events};
  return ::poll(&watch, 1, milliseconds) > 0;
}

// The start time tells apart two servers that use the same pid.
void ask_for_backend(void *pgconn) {
  libpq().send_query(pgconn, "SELECT pg_catalog.concat(pg_catalog.pg_backend_pid(), ' ', "
                             "EXTRACT(epoch FROM pg_catalog.pg_postmaster_start_time()))");
}

// Empty after an error.
std::string read_backend(void *pgconn) {
  const Libpq &pq = libpq();
  std::string backend;
  while (const LibpqObject result{pq.next_result(pgconn), pq.clear})
    if (pq.row_count(result.get()) == 1)
      backend = pq.value(result.get(), 0, 0);
  return backend;
}

std::string backend_of(void *pgconn) {
  ask_for_backend(pgconn);
  return read_backend(pgconn);
}

[[noreturn]] void fail_probe(const void *pgconn) {
  throw Error(FOREBAY_CONNECT_FAILED,
              text("cannot tell whether the pooler in front of PostgreSQL shares its sessions: {}",
                   libpq().error_message(pgconn)));
}

LibpqObject connect_twin(void *pgconn) {
  const Libpq &pq = libpq();
  const std::unique_ptr<Libpq::Option, void (*)(Libpq::Option *)> options(pq.options(pgconn),
                                                                          pq.free_options);
  std::vector<const char *> keywords;
  std::vector<const char *> values;
  for (const Libpq::Option *at = options.get(); at != nullptr && at->keyword != nullptr; ++at) {
    keywords.push_back(at->keyword);
    values.push_back(at->value);
  }
  if (keywords.empty())
    throw std::bad_alloc();
  keywords.push_back(nullptr);
  LibpqObject twin(pq.connect(keywords.data(), values.data(), 0), pq.finish);
  if (pq.status(twin.get()) != Libpq::kConnectionOk)
    fail_probe(twin.get());
  return twin;
}

// Two clients take turns. A quiet pooler that shares gives the second the backend that the first
// has just used, and a busy one soon gives the first another. One that does not share may have no
// backend left for the second, which is therefore never waited for.
bool shares_backend(void *pgconn, const std::string &backend) {
  constexpr int kTurns = 8;
  constexpr int kTurnMilliseconds = 25;
  const LibpqObject twin = connect_twin(pgconn);
  ask_for_backend(twin.get());
  for (int turn = 0; turn < kTurns; ++turn) {
    const bool answered = becomes_ready(twin.get(), POLLIN, kTurnMilliseconds);
    if (answered && read_backend(twin.get()) == backend)
      return true;
    const std::string now = backend_of(pgconn);
    if (now.empty())
      fail_probe(pgconn);
    if (now != backend)
      return true;
    // PgBouncer closes a backend whose client leaves amid a query.
    if (answered && turn + 1 < kTurns)
      ask_for_backend(twin.get());
  }
  return false;
}

void require_unshared(void *pgconn, const std::string &backend) {
  // A pooler makes up the pid that it gives at login, so that cancels come to it.
  if (backend.empty() || backend.starts_with(text("{} ", libpq().backend_pid(pgconn))))
    return;
  if (shares_backend(pgconn, backend))
    throw Error(FOREBAY_NOT_SUPPORTED,
                "a pooler in front of PostgreSQL lends each server session to several clients, so "
                "settings, roles and prepared statements would pass between them; set PgBouncer's "
                "`pool_mode` to session for this database or user, or connect to the server itself",
                "0A000");
}

} // namespace

void require_own_session(void *pgconn) { require_unshared(pgconn, backend_of(pgconn)); }

void require_own_session_like(const std::string &conninfo) {
  // A pooler that shares nothing may have no backend left.
  constexpr int kPatienceMilliseconds = 1000;
  try {
    libpq();
  } catch (const Error &) {
    return;
  }
  const std::array<const char *, 2> keywords{"dbname"};
  const std::array<const char *, 2> values{conninfo.c_str()};
  const LibpqObject login(libpq().connect(keywords.data(), values.data(), 1), libpq().finish);
  if (libpq().status(login.get()) != Libpq::kConnectionOk)
    return;
  ask_for_backend(login.get());
  if (becomes_ready(login.get(), POLLIN, kPatienceMilliseconds))
    require_unshared(login.get(), read_backend(login.get()));
}

std::string sqlstate_of_login(const std::string &conninfo) {
  constexpr int kStepMilliseconds = 2000;
  constexpr std::string_view kAfterSeverity = ":  ";
  constexpr size_t kStateSize = 5;
  const Libpq &pq = libpq();
  const LibpqObject login(pq.start_connect(conninfo.c_str()), pq.finish);
  if (pq.status(login.get()) == Libpq::kConnectionBad)
    return "";
  // Only this puts the SQLSTATE in a login's error, and only a connect in steps can be given it.
  pq.set_verbosity(login.get(), Libpq::kErrorsVerbose);
  for (int step = Libpq::kPollingWriting;
       step == Libpq::kPollingWriting || step == Libpq::kPollingReading;
       step = pq.poll_connect(login.get())) {
    if (!becomes_ready(login.get(), step == Libpq::kPollingReading ? POLLIN : POLLOUT,
                       kStepMilliseconds))
      return "";
  }
  const std::string message = pq.error_message(login.get());
  const size_t at = message.find(kAfterSeverity);
  return at == std::string::npos ? "" : message.substr(at + kAfterSeverity.size(), kStateSize);
}

} // namespace forebay::odbc
