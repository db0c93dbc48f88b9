#include "admin/views.h"

#include "admin/access.h"
#include "admin/advice.h"
#include "admin/edits.h"
#include "manager/nodes.h"
#include "manager/transactions/setup.h"
#include "pool/runtime.h"

#include <unistd.h>

namespace forebay::admin {
namespace {

constexpr size_t kMostHolders = 100;
constexpr std::array kConditionNames{"ready", "warming", "unreachable", "suspended", "drained"};
constexpr std::array kNodeStateNames{"untried", "up", "down", "draining"};

template <typename Pairs> Json object_of(const Pairs &pairs) {
  Json object = Json::object();
  for (const auto &[name, value] : pairs) {
    object[name] = value;
  }
  return object;
}

Json view_of(const forebay_stats &stats) {
  return object_of(std::initializer_list<std::pair<const char *, int64_t>>{
      {"min_size", stats.min_size},
      {"max_size", stats.max_size},
      {"size", stats.size},
      {"idle", stats.idle},
      {"in_use", stats.in_use},
      {"opening", stats.opening},
      {"closing", stats.closing},
      {"stuck", stats.stuck},
      {"waiting", stats.waiting},
      {"borrows", stats.borrows},
      {"waits", stats.waits},
      {"timeouts", stats.timeouts},
      {"opened", stats.opened},
      {"closed", stats.closed},
      {"connect_failures", stats.connect_failures},
      {"lost", stats.lost},
      {"validations", stats.validations},
      {"resets", stats.resets},
      {"leaks", stats.leaks},
      {"reclaimed", stats.reclaimed},
      {"cache_hits", stats.cache_hits},
      {"cache_misses", stats.cache_misses},
      {"cache_evictions", stats.cache_evictions}});
}

Json view_of(const pool::Histogram &histogram) {
  return {{"count", histogram.count}, {"sum", histogram.sum}, {"buckets", histogram.buckets}};
}

Json view_of(const std::vector<cluster::NodeReport> &nodes) {
  Json all = Json::array();
  for (const cluster::NodeReport &node : nodes) {
    all.push_back({{"address", node.address},
                   {"state", kNodeStateNames.at(node.state)},
                   {"reason", node.reason},
                   {"size", node.size},
                   {"in_use", node.in_use},
                   {"borrows", node.totals.borrows},
                   {"opened", node.totals.opened},
                   {"connect_failures", node.totals.connect_failures}});
  }
  return all;
}

Json view_of_settings(const Listed &listed) {
  Json all = Json::array();
  for (const auto &[option, written] : listed.options->as_written()) {
    std::string value = written.value_or(option->default_value);
    if (written && is_hidden(*option)) {
      value = kMask;
    } else if (option->name == std::string_view("connection_string")) {
      value = redacted(value);
    }
    all.push_back({{"name", option->name},
                   {"value", value},
                   {"is_set", written.has_value()},
                   {"editable", is_editable(*option) && !listed.is_implicit()},
                   {"hidden", is_hidden(*option)}});
  }
  return all;
}

Json view_of_holders(const pool::Pool &pool) {
  std::vector<pool::Holding> holdings;
  pool.look([&](const pool::State &state) { holdings = pool::list_holdings(state, kMostHolders); });
  Json all = Json::array();
  for (const pool::Holding &holding : holdings) {
    all.push_back({{"pid", ::getpid()},
                   {"connection", holding.connection},
                   {"thread", holding.thread},
                   {"site", holding.site},
                   {"user", holding.user},
                   {"node", holding.node},
                   {"held", pool::in_seconds(holding.held)},
                   {"unused", pool::in_seconds(holding.unused)},
                   {"in_call", holding.in_call}});
  }
  return all;
}

// Both have the same shape. Text stays as it is.
void add_numbers(Json &sum, const Json &other) {
  if (sum.is_number_float()) {
    sum = sum.get<double>() + other.get<double>();
  } else if (sum.is_number()) {
    sum = sum.get<int64_t>() + other.get<int64_t>();
  } else if (sum.is_structured() && sum.size() == other.size()) {
    auto addend = other.begin();
    for (Json &part : sum) {
      add_numbers(part, *addend++);
    }
  }
}

void take_state(Json &view, const Json &other) {
  view["state"] = other.at("state");
  view["reason"] = other.at("reason");
}

void merge_nodes(Json &nodes, const Json &others) {
  for (const Json &other : others) {
    const auto same = std::find_if(nodes.begin(), nodes.end(), [&](const Json &node) {
      return node.at("address") == other.at("address");
    });
    if (same == nodes.end()) {
      nodes.push_back(other);
      continue;
    }
    add_numbers(*same, other);
    if (other.at("state") != "untried" &&
        (same->at("state") == "up" || same->at("state") == "untried")) {
      take_state(*same, other);
    }
  }
}

} // namespace

double seconds_since_1970(std::chrono::system_clock::time_point time) {
  return pool::in_seconds(time.time_since_epoch());
}

Json view_of_advice(const pool::Readings &readings, const manager::Options &options) {
  Json all = Json::array();
  for (const Advice &advice : advise(readings, options)) {
    all.push_back({{"kind", advice.kind},
                   {"message", advice.message},
                   {"setting", advice.setting},
                   {"current", advice.current},
                   {"suggested", advice.suggested},
                   {"changes", object_of(advice.changes)},
                   {"numbers", object_of(advice.numbers)}});
  }
  return all;
}

Json view_of_readiness(const Listed &listed, const pool::Readings &readings) {
  return {{"name", listed.name},
          {"state", kConditionNames.at(static_cast<size_t>(readings.condition))},
          {"ready", readings.is_ready()},
          {"reason", readings.reason}};
}

Json view_of_pool(const Listed &listed) {
  const pool::Readings readings = listed.pool.readings();
  const pool::Measures &measures = readings.measures;
  Json view = view_of_readiness(listed, readings);
  view["kind"] = listed.is_implicit()            ? "implicit"
                 : listed.options->is_for_odbc() ? "odbc"
                                                 : "objects";
  view["created"] = was_created(listed.name);
  view["connection_string"] = redacted(listed.options->odbc().connection_string);
  view["pids"] = Json::array({::getpid()});
  view["stats"] = view_of(readings.stats);
  for (size_t index = 0; index < measures.closes.size(); ++index) {
    view["closes"][pool::kEndingNames[index]] = measures.closes[index];
  }
  view["wait"] = view_of(measures.wait);
  view["use"] = view_of(measures.use);
  view["connect"] = view_of(measures.connect);
  view["nodes"] = view_of(manager::nodes_of(listed.pool));
  view["advice"] = view_of_advice(readings, *listed.options);
  return view;
}

Json view_in_full(const Listed &listed) {
  Json view = view_of_pool(listed);
  view["settings"] = view_of_settings(listed);
  view["holders"] = view_of_holders(listed.pool);
  return view;
}

Json view_of_events() {
  Json all = Json::array();
  for (const pool::Event &event : pool::Runtime::instance().recent_events()) {
    const char *level = event.level == FOREBAY_LOG_WARNING ? "warning" : "error";
    all.push_back({{"time", seconds_since_1970(event.at)},
                   {"pid", ::getpid()},
                   {"level", event.level == FOREBAY_LOG_INFO ? "info" : level},
                   {"pool", event.pool},
                   {"message", event.message}});
  }
  return all;
}

Json view_of_doubts() {
  Json all = Json::array();
  if (const auto coordinator = manager::current_coordinator()) {
    for (const txn::Doubt &doubt : coordinator->last_recovery().in_doubt) {
      all.push_back({{"pool", doubt.pool}, {"xid", doubt.xid}, {"reason", doubt.reason}});
    }
  }
  return all;
}

Json view_of_options() {
  Json all = Json::array();
  for (const manager::OptionInfo &option : manager::describe_options()) {
    all.push_back({{"name", option.name},
                   {"type", option.type},
                   {"default", option.default_value},
                   {"range", option.range},
                   {"help", option.help},
                   {"editable", is_editable(option)}});
  }
  return all;
}

void merge_view(Json &pool, const Json &other) {
  if (pool.at("ready") && other.at("state") != "ready") {
    take_state(pool, other);
    pool["ready"] = other.at("ready");
  }
  if (!pool.contains("stats")) {
    return;
  }
  // Sizes are for each process, so advice is one process's: a busy one's, if any has some.
  const int64_t borrows = other.at("stats").at("borrows");
  if (!other.at("advice").empty() &&
      (pool.at("advice").empty() ||
       borrows * std::ssize(pool.at("pids")) > pool.at("stats").at("borrows").get<int64_t>())) {
    pool["advice"] = other.at("advice");
  }
  pool["pids"].push_back(other.at("pids").at(0));
  for (const char *part : {"stats", "closes", "wait", "use", "connect"}) {
    add_numbers(pool[part], other.at(part));
  }
  merge_nodes(pool["nodes"], other.at("nodes"));
  if (pool.contains("holders")) {
    Json &holders = pool["holders"];
    holders.insert(holders.end(), other.at("holders").begin(), other.at("holders").end());
    std::ranges::sort(holders.get_ref<Json::array_t &>(), std::greater(),
                      [](const Json &holder) { return holder.at("held").get<double>(); });
  }
}

} // namespace forebay::admin
