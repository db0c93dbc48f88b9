// Working out what a spelling means takes many microseconds, so the answer is remembered as a
// route: by the process, and the last few by each thread.

#include "manager/implicit/connect.h"

#include "manager/forks.h"
#include "manager/implicit/pools.h"
#include "odbc/target.h"
#include "pool/slot.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

namespace forebay::manager {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kMostRoutes = 1024;
// After this, a connect that finds no hinted connection looks at odbc.ini again.
constexpr Duration kRouteLife = std::chrono::seconds(1);

struct Route {
  std::vector<Assignment> written;   // the connection string, then the options
  std::optional<std::string> folder; // the working folder that it holds for, if that matters
  uint64_t key;
  std::weak_ptr<ImplicitPool> pool;
  Time expires;

  bool holds_here() const { return !folder || *folder == odbc::working_folder(); }

  bool is_for(const Spelling &spelling) const {
    const auto same = [](const Assignment &known, const forebay_option &given) {
      return std::strcmp(known.name.c_str(), given.name) == 0 &&
             (known.value && given.value != nullptr
                  ? std::strcmp(known.value->c_str(), given.value) == 0
                  : !known.value && given.value == nullptr);
    };
    return std::strcmp(written.front().value->c_str(), spelling.connection_string) == 0 &&
           std::equal(written.begin() + 1, written.end(), spelling.options.begin(),
                      spelling.options.end(), same);
  }
};

using Recent = std::array<std::shared_ptr<const Route>, 4>; // the latest first

// Not a thread_local object, which would be gone by the time that an exit hook connects.
[[gnu::tls_model("initial-exec")]] constinit thread_local Recent *recent = nullptr;

struct Routes {
  Routes() {
    pthread_key_create(&thread_end, [](void *) { delete std::exchange(recent, nullptr); });
  }

  std::mutex mutex;
  std::unordered_map<size_t, std::shared_ptr<const Route>> by_hash; // of two alike, the later stays
  pthread_key_t thread_end{};
};

Routes &routes() { return guarded_over_forks<Routes>(); }

[[gnu::constructor]] void prepare_routes_for_forks() { routes(); }

size_t hash_of(const Spelling &spelling) {
  const std::hash<std::string_view> hash;
  size_t sum = hash(spelling.connection_string);
  for (const auto &[name, value] : spelling.options) {
    sum = sum * 31 + hash(name) + 7 * hash(value != nullptr ? value : "");
  }
  return sum;
}

void keep_at_hand(std::shared_ptr<const Route> route) {
  if (recent == nullptr) {
    recent = new Recent;
    pthread_setspecific(routes().thread_end, recent);
  }
  // In place of an earlier route for the same spelling, or else of the oldest.
  const auto replaced = std::find_if(recent->begin(), recent->end() - 1, [&](const auto &known) {
    return known != nullptr && (known == route || known->written == route->written);
  });
  *replaced = std::move(route);
  std::rotate(recent->begin(), replaced, replaced + 1);
}

// Null if no route to one is known.
std::shared_ptr<ImplicitPool> pool_for(const Spelling &spelling) {
  const size_t hash = hash_of(spelling);
  std::unique_lock lock(routes().mutex);
  const auto found = routes().by_hash.find(hash);
  const auto route = found == routes().by_hash.end() ? nullptr : found->second;
  lock.unlock();
  if (route == nullptr || !route->is_for(spelling) || !route->holds_here() ||
      Clock::now() >= route->expires) {
    return nullptr;
  }
  keep_at_hand(route);
  return route->pool.lock();
}

std::vector<Assignment> assignments_of(const Spelling &spelling) {
  std::vector<Assignment> written{{"connection_string", spelling.connection_string}};
  for (const auto &[name, value] : spelling.options) {
    written.push_back({name, optional_text(value)});
  }
  return written;
}

void remember(const Spelling &spelling, const Recipe &recipe,
              const std::shared_ptr<ImplicitPool> &pool) {
  const auto route = std::make_shared<const Route>(Route{
      assignments_of(spelling), recipe.follows_folder ? std::optional(recipe.folder) : std::nullopt,
      pool->key, pool, Clock::now() + kRouteLife});
  keep_at_hand(route);
  const size_t hash = hash_of(spelling);
  const std::lock_guard lock(routes().mutex);
  if (routes().by_hash.size() == kMostRoutes) {
    routes().by_hash.clear();
  }
  routes().by_hash[hash] = route;
}

// Only a connection can tell for sure whether an embedded database ends with it. So the pool is
// this caller's alone until its first has said.
uint64_t connect_first(const Spelling &spelling, const Recipe &recipe,
                       const pool::Request &request) {
  await_transient_closes(recipe);
  const auto made = std::make_shared<ImplicitPool>(recipe);
  const uint64_t conn = made->acquire(request);
  if (made->pool.is_sole()) {
    note_transient(*made);
  } else {
    remember(spelling, recipe, share(made));
  }
  return conn;
}

} // namespace

uint64_t connect_hinted(const Spelling &spelling, uint32_t site) {
  if (recent != nullptr) {
    for (const auto &route : *recent) {
      if (route != nullptr && route->is_for(spelling)) {
        return route->holds_here() ? pool::borrow_hinted(route->key, site) : 0;
      }
    }
  }
  return 0;
}

uint64_t connect(const Spelling &spelling, const pool::Request &request, bool may_wait) {
  std::shared_ptr<ImplicitPool> found = pool_for(spelling);
  if (found == nullptr) {
    const Recipe recipe = recipe_for(assignments_of(spelling));
    found = find_shared(recipe);
    if (found == nullptr && !may_wait) {
      return 0;
    }
    if (found == nullptr && recipe.embedded) {
      return connect_first(spelling, recipe, request);
    }
    if (found == nullptr) {
      found = share(std::make_shared<ImplicitPool>(recipe));
    }
    remember(spelling, recipe, found);
  }
  return may_wait ? found->acquire(request) : found->pool.try_acquire(request);
}

} // namespace forebay::manager
