#include "clients.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

namespace forebay::python {
namespace {

// Times are counted in steps of their natural logarithm.
constexpr double kStep = 0.02;

forebay_value value_of(const std::variant<Clients::Range, std::string> &parameter,
                       std::mt19937_64 &random) {
  if (const auto *range = std::get_if<Clients::Range>(&parameter)) {
    return {.type = FOREBAY_INTEGER,
            .integer = std::uniform_int_distribution(range->first, range->second)(random)};
  }
  const auto &text = std::get<std::string>(parameter);
  return {.type = FOREBAY_TEXT, .data = text.data(), .size = text.size()};
}

// Fetches every row, as an application would.
void run(forebay_conn conn, const Clients::Statement &statement, std::mt19937_64 &random,
         forebay_error **error) {
  const auto &[sql, parameters] = statement;
  std::vector<forebay_value> values;
  values.reserve(parameters.size());
  for (const auto &parameter : parameters) {
    values.push_back(value_of(parameter, random));
  }
  forebay_result *block = nullptr;
  forebay_execute(conn, sql.data(), sql.size(), values.data(), values.size(), FOREBAY_POOL_DEFAULT,
                  &block, error);
  while (block != nullptr) {
    const forebay_cursor more = block->more;
    forebay_result_free(std::exchange(block, nullptr));
    if (more != 0) {
      forebay_fetch(conn, more, &block, error);
    }
  }
}

} // namespace

Clients::Clients(forebay_pool pool, Script script, bool commits, size_t count)
    : pool_(pool), script_(std::move(script)), commits_(commits), working_(count), clients_(count) {
  for (Client &client : clients_) {
    client.thread =
        std::jthread([this, &client](const std::stop_token &stop) { work(client, stop); });
  }
}

Clients::Tally Clients::take() {
  Tally tally;
  auto &[times, failures, failure] = tally;
  for (Client &client : clients_) {
    const std::lock_guard lock(client.mutex);
    for (const auto &[step, count] : std::exchange(client.by_step, {})) {
      times[std::exp(step * kStep)] += count;
    }
    if (client.failures != 0) {
      failures += std::exchange(client.failures, 0);
      failure = client.failure;
    }
  }
  return tally;
}

bool Clients::finish() {
  finishing_ = true;
  return working_ == 0;
}

void Clients::work(Client &client, const std::stop_token &stop) {
  using Clock = std::chrono::steady_clock;
  std::mt19937_64 random(std::random_device{}());
  while (!finishing_ && !stop.stop_requested()) {
    const Clock::time_point start = Clock::now();
    forebay_error *error = transact(random, stop);
    const std::chrono::duration<double> taken = std::max(Clock::now() - start, Clock::duration(1));
    const std::lock_guard lock(client.mutex);
    if (error == nullptr) {
      ++client.by_step[static_cast<int>(std::lround(std::log(taken.count()) / kStep))];
    } else {
      ++client.failures;
      client.failure = forebay_error_message(error);
      forebay_error_free(error);
    }
  }
  --working_;
}

forebay_error *Clients::transact(std::mt19937_64 &random, const std::stop_token &stop) const {
  forebay_error *error = nullptr;
  forebay_conn conn = 0;
  if (forebay_acquire(pool_, nullptr, &conn, &error) != FOREBAY_OK) {
    return error;
  }
  // Unlike a cancel, a return also stops the statement that is about to start.
  const std::stop_callback on_stop(stop, [conn] { forebay_release(conn, nullptr); });
  forebay_conn_set_autocommit(conn, 0, &error);
  for (auto statement = script_.begin(); error == nullptr && statement != script_.end();
       ++statement) {
    run(conn, *statement, random, &error);
  }
  if (error == nullptr && commits_) {
    forebay_commit(conn, FOREBAY_POOL_DEFAULT, &error);
  }
  forebay_release(conn, nullptr);
  return error;
}

} // namespace forebay::python
