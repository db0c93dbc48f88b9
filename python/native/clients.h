#pragma once

#include <forebay.h>

#include <atomic>
#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <random>
#include <stop_token>
#include <string>
#include <thread>
#include <tuple>
#include <variant>
#include <vector>

namespace forebay::python {

// The load of `forebay tune`: threads that each repeat one transaction on a pool. They never take
// the GIL, which would cap the throughput and pass for the database's limit.
class Clients {
public:
  using Range = std::pair<int64_t, int64_t>; // a new random integer each time, ends included
  using Statement = std::pair<std::string, std::vector<std::variant<Range, std::string>>>;
  using Script = std::vector<Statement>;
  // Transactions by the seconds that they took, to within 1%; failures; a failure's message.
  using Tally = std::tuple<std::map<double, int64_t>, int64_t, std::string>;

  Clients(forebay_pool pool, Script script, bool commits, size_t count);
  ~Clients() { finishing_ = true; } // or the last would go on while the first are joined

  // What has ended since the last call.
  Tally take();
  // Starts no more transactions. True once the last has ended; destruction would cancel it.
  bool finish();

private:
  struct Client {
    std::mutex mutex; // guards the next three
    std::map<int, int64_t> by_step;
    int64_t failures = 0;
    std::string failure;
    std::jthread thread;
  };

  void work(Client &client, const std::stop_token &stop);
  forebay_error *transact(std::mt19937_64 &random, const std::stop_token &stop) const;

  forebay_pool pool_;
  Script script_;
  bool commits_;
  std::atomic<bool> finishing_{false};
  std::atomic<size_t> working_;
  std::list<Client> clients_; // last, so that the threads end first
};

} // namespace forebay::python
