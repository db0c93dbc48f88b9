#pragma once

// Servers and processes on one fake clock.

#include "../pool/rig.h"
#include "cluster/cluster.h"

#include <semaphore.h>

#include <list>
#include <random>
#include <thread>

namespace forebay::cluster {

using namespace std::chrono_literals;

struct Server {
  bool listens = true;
  bool frozen = false;
  bool ignores_timeouts = false; // a connect then lasts as long as the freeze
  bool writable = true;
  bool refuses_logins = false;
  int most_sessions = 1'000'000;
  Duration login_time{};
  int life = 0; // sessions of an earlier one are dead

  int sessions = 0;
  int severed = 0;
  std::vector<Time> connects;

  void kill() {
    listens = false;
    ++life;
  }
};

// std::binary_semaphore spins and yields, which on a busy machine gives the processor away.
class Signal {
public:
  Signal() { sem_init(&semaphore_, 0, 0); }
  Signal(const Signal &) = delete;
  Signal &operator=(const Signal &) = delete;
  ~Signal() { sem_destroy(&semaphore_); }

  void release() { sem_post(&semaphore_); }
  void acquire() {
    while (sem_wait(&semaphore_) != 0) {
    }
  }

private:
  sem_t semaphore_{};
};

// Runs jobs in order. One that has to wait is parked on a thread, and only one thread ever runs.
class Timeline final : public pool::Host {
public:
  Time now() override { return time; }
  double random() override { return std::uniform_real_distribution()(random_); }
  void post(std::function<void()> job) override { jobs_.push_back(std::move(job)); }
  void wake_at(Time /*when*/) override {}
  void log(int32_t /*level*/, const std::string & /*pool*/, std::string /*message*/) override {}
  void announce(std::function<void()> callback) override { post(std::move(callback)); }
  bool exiting() override { return false; }

  void run_jobs();
  // From a job.
  void wait_until(std::function<bool()> condition);
  bool has_parked() const { return !parked_.empty(); }

  Time time{1h};
  bool jobs_may_wait = true;

private:
  struct Parked {
    std::thread thread;
    std::function<bool()> condition; // empty once the job has ended
    Signal go;
  };

  void await(std::list<Parked>::iterator job);

  std::mt19937 random_{7};
  std::deque<std::function<void()>> jobs_;
  std::list<Parked> parked_;
  Parked *running_ = nullptr;
  Signal paused_;
};

struct Process {
  pool::Pool pool;
  uint64_t key;
  std::shared_ptr<Cluster> cluster;
  Tidings tidings;
};

// Node `n` is 10.0.x.y:5432, counting from 0.
Address address_of(int node);

class Fleet : public testing::Test {
public:
  Timeline host;
  std::map<std::string, Server> servers; // by numeric address
  std::vector<std::string> members;      // as a Galera node would give them
  int sessions = 0;
  int most_sessions = 0;

protected:
  using Counts = std::vector<int>;

  void TearDown() override;

  Server &server(int node) { return servers[address_of(node).host]; }
  // Opens one more process's pool, with the first `nodes` nodes if any.
  void open(int nodes, int64_t min_size, int64_t max_size);
  // Gives the first process a new cluster, as a change of `options` does.
  void replace_cluster(int nodes);
  void advance(Duration span);
  void with_cluster(const std::function<void(Cluster &)> &work);
  void node_up(int node);
  void node_down(int node, bool drain = false);

  // The rest are about the first process.
  const pool::Pool &pool() { return processes.front().pool; }
  Counts spread(int nodes);
  uint64_t borrow(const pool::Request &request = {});
  std::vector<uint64_t> borrow_many(size_t count);
  static int node_of(uint64_t handle);
  size_t connects();

  pool::Settings settings = pool::usual_settings();
  Settings options;
  std::map<std::string, std::vector<std::string>> names;
  std::list<Process> processes;
  std::vector<std::string> events; // such as "1 down"
  int ticks = 0;

private:
  std::shared_ptr<Cluster> make_cluster(int nodes);
};

} // namespace forebay::cluster
