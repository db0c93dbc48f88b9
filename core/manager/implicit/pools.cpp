#include "manager/implicit/pools.h"

#include "manager/forks.h"
#include "manager/handles.h"
#include "manager/messages.h"
#include "manager/nodes.h"
#include "odbc/adapter.h"
#include "odbc/target.h"
#include "pool/runtime.h"
#include "pool/text.h"

#include <algorithm>

namespace forebay::manager {
namespace {

using namespace std::chrono_literals;

// Each may hold an idle connection, so this is below what servers allow by default.
constexpr size_t kMostUnusedPools = 64;
// Waiting for closes keeps a stream of new strings from piling up threads and sessions.
constexpr Duration kPatienceWithCloses = 100ms;

struct Table {
  std::mutex mutex;
  std::deque<std::shared_ptr<ImplicitPool>> shared; // the next to be looked at for eviction first
  std::vector<pool::Pool> transient;

  std::shared_ptr<ImplicitPool> find(const Values &values) const {
    const auto found = std::ranges::find_if(shared, [&](const auto &each) {
      return each->values.connection_string == values.connection_string && each->values == values;
    });
    return found == shared.end() ? nullptr : *found;
  }
};

Table &table() { return guarded_over_forks<Table>(); }

[[gnu::constructor]] void prepare_for_forks() { table(); }

// What makes a pool behave like none. The caller's options come after these.
std::vector<Assignment> drop_in_defaults() {
  return {{"min_size", "0"},      {"max_size", "100000"}, {"connect_concurrency", "1000"},
          {"max_waiting", "off"}, {"idle_timeout", "2s"}, {"reap_interval", "1s"},
          {"leak_warning", "off"}};
}

Error not_for_connect(std::string_view option) {
  return invalid(text("`{}` is no option of a connect; open a pool to set it", option));
}

void require_allowed(const Assignment &option) {
  const std::string name = canonical(option.name);
  if (name == "name" || name == "connection_string" || name == "prewarm" ||
      name == "transactions") {
    throw not_for_connect(name);
  }
}

pool::Pool open_for(const Recipe &recipe, uint64_t key) {
  Values values = recipe.values;
  values.connection_string = recipe.connection_string;
  values.name = text("connect-{}", key / pool::word::kOneGeneration);
  values.min_size = values.prewarm = 0;
  return pool::Runtime::instance().open(key, values, odbc::make_adapter(values),
                                        placement_for(values));
}

// A pool that has been used since the last look is spared until the next.
bool is_unused(const std::shared_ptr<ImplicitPool> &candidate) {
  const forebay_stats stats = candidate->pool.stats();
  return std::exchange(candidate->borrows_seen, stats.borrows) >= stats.borrows &&
         stats.in_use == 0 && candidate.use_count() == 1;
}

bool may_be_shared_by_name(const Values &values) {
  return values.connection_string.find("=file:") != std::string::npos;
}

} // namespace

Recipe recipe_for(std::span<const Assignment> written) {
  std::ranges::for_each(written.subspan(1), require_allowed);
  std::vector<Assignment> all = drop_in_defaults();
  all.insert(all.end(), written.begin(), written.end());
  const auto options = std::make_shared<const Options>(Options().with(all));
  Recipe recipe{.options = options, .values = options->values(), .folder = odbc::working_folder()};
  Values &values = recipe.values;
  // A program behind the ODBC driver has no way to open one.
  if (values.min_size != 0 && !values.drop_in) {
    throw not_for_connect("min_size");
  }
  values.fail_fast = true;
  values.as_the_driver = true;
  values.upkeep_interval = Options().pool().reap_interval;

  odbc::Target target = odbc::target_of(values, recipe.folder);
  values.connection_string = std::move(target.meaning);
  recipe.connection_string = std::move(target.connection_string);
  recipe.follows_folder = target.follows_folder;
  recipe.embedded = target.embedded;
  if (values.password_file && !values.password_file->starts_with('/')) {
    values.password_file->insert(0, recipe.folder.empty() ? "" : recipe.folder + '/');
    recipe.follows_folder = true;
  }
  return recipe;
}

ImplicitPool::ImplicitPool(const Recipe &recipe)
    : values(recipe.values), options(recipe.options), key(private_key()),
      pool(open_for(recipe, key)) {}

uint64_t ImplicitPool::acquire(const pool::Request &request) {
  const uint64_t conn = pool.acquire(request);
  if (values.min_size != 0 && !pool.is_sole() && !has_lent.exchange(true)) {
    pool::Settings settings = pool.settings();
    settings.min_size = values.min_size;
    pool.configure(std::move(settings), nullptr, pool::Pool::Existing::stay);
  }
  return conn;
}

ImplicitPool::~ImplicitPool() {
  close_quietly(pool, pool.stats().in_use > 0 ? 0ms : kPatienceWithCloses);
}

std::shared_ptr<ImplicitPool> find_shared(const Recipe &recipe) {
  const std::lock_guard lock(table().mutex);
  return table().find(recipe.values);
}

std::vector<std::pair<pool::Pool, std::shared_ptr<const Options>>> shared_pools() {
  std::vector<std::pair<pool::Pool, std::shared_ptr<const Options>>> pools;
  const std::lock_guard lock(table().mutex);
  for (const auto &each : table().shared) {
    pools.emplace_back(each->pool, each->options);
  }
  return pools;
}

std::shared_ptr<ImplicitPool> share(const std::shared_ptr<ImplicitPool> &made) {
  std::vector<std::shared_ptr<ImplicitPool>> evicted; // they close after the lock
  const std::lock_guard lock(table().mutex);
  if (auto first = table().find(made->values)) {
    return first;
  }
  auto &shared = table().shared;
  for (size_t looks = 0; shared.size() >= kMostUnusedPools && looks < 2 * kMostUnusedPools;
       ++looks) {
    std::shared_ptr<ImplicitPool> oldest = std::move(shared.front());
    shared.pop_front();
    is_unused(oldest) ? evicted.push_back(std::move(oldest)) : shared.push_back(std::move(oldest));
  }
  return shared.emplace_back(made);
}

void note_transient(const ImplicitPool &pool) {
  if (may_be_shared_by_name(pool.values)) {
    close_quietly(pool.pool, 0ms);
    const std::lock_guard lock(table().mutex);
    table().transient.push_back(pool.pool);
  }
}

void await_transient_closes(const Recipe &recipe) {
  if (!may_be_shared_by_name(recipe.values)) {
    return;
  }
  std::unique_lock lock(table().mutex);
  std::erase_if(table().transient, [](const pool::Pool &pool) { return pool.finished(); });
  const std::vector<pool::Pool> pools = table().transient;
  lock.unlock();
  for (const pool::Pool &pool : pools) {
    if (pool.stats().in_use == 0) {
      close_quietly(pool, recipe.values.validation_timeout);
    }
  }
}

} // namespace forebay::manager
