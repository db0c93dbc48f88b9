#include "admin/api.h"

#include "admin/edits.h"
#include "admin/metrics.h"
#include "admin/questions.h"
#include "admin/refusal.h"
#include "admin/templates.h"
#include "admin/views.h"
#include "pool/text.h"

namespace forebay::admin {
namespace {

using namespace std::chrono_literals;

// Kubernetes gives a probe one second.
constexpr Duration kPatienceWithReadiness = 800ms;
constexpr Duration kPatience = 2s;

Json about(const char *topic) { return {{"about", topic}}; }

bool has_value(const Answer &answer) { return answer.reply.contains("value"); }

Refusal refusal_in(const Answer &answer) {
  if (answer.reply.is_null()) {
    return {502, text("process {} did not answer", answer.pid)};
  }
  return {answer.reply.at("code").get<int>(), answer.reply.at("error").get<std::string>()};
}

// A process that lacks a pool is no failure, so another's words come first.
const Answer *worst_of(const std::vector<Answer> &answers) {
  const auto failed = std::ranges::find_if(answers, [](const Answer &answer) {
    return !has_value(answer) && refusal_in(answer).code != 404;
  });
  return failed != answers.end() ? &*failed : nullptr;
}

void require_some(const std::vector<Answer> &answers) {
  if (std::ranges::none_of(answers, has_value)) {
    const Answer *worst = worst_of(answers);
    throw refusal_in(worst != nullptr ? *worst : answers.front());
  }
}

// The answers are lists, and are used up.
Json joined(std::vector<Answer> &answers) {
  Json all = Json::array();
  for (Answer &answer : answers) {
    if (has_value(answer)) {
      for (Json &item : answer.reply["value"]) {
        all.push_back(std::move(item));
      }
    }
  }
  return all;
}

Json merged_pools(std::vector<Answer> &answers) {
  Json pools = Json::array();
  std::map<std::string, size_t> places;
  for (Json &pool : joined(answers)) {
    const auto [place, is_new] = places.try_emplace(pool.at("name"), pools.size());
    is_new ? pools.push_back(std::move(pool)) : merge_view(pools[place->second], pool);
  }
  return pools;
}

const char *up_or_down(bool up) { return up ? "UP" : "DOWN"; }

Json one_pool(Audience &audience, const std::string &name) {
  std::vector<Answer> answers = audience.ask({{"about", "pool"}, {"name", name}}, kPatience);
  require_some(answers);
  return merged_pools(answers).at(0);
}

void change(Audience &audience, const Json &command) {
  const std::vector<Answer> answers =
      audience.ask({{"about", "change"}, {"command", command}}, kPatience);
  require_some(answers);
  catch_up(Json::array({command})); // this process may lack the pool, but tells those that join
  if (const Answer *worst = worst_of(answers)) {
    throw Refusal(502, text("the change was made, but not in process {}: {}", worst->pid,
                            refusal_in(*worst).message));
  }
}

Json events(Audience &audience) {
  std::vector<Answer> answers = audience.ask(about("events"), kPatience);
  Json all = joined(answers);
  std::ranges::sort(all.get_ref<Json::array_t &>(), std::greater(),
                    [](const Json &event) { return event.at("time").get<double>(); });
  return all;
}

// Processes that share a log each find the same ones.
Json doubts(Audience &audience) {
  std::vector<Answer> answers = audience.ask(about("doubts"), kPatience);
  std::map<std::pair<std::string, std::string>, Json> distinct;
  for (const Json &doubt : joined(answers)) {
    distinct.try_emplace({doubt.at("pool").get<std::string>(), doubt.at("xid").get<std::string>()},
                         doubt);
  }
  Json all = Json::array();
  for (auto &[key, doubt] : distinct) {
    all.push_back(std::move(doubt));
  }
  return all;
}

Refusal wrong_method() { return {405, "this path does not take that method"}; }

Json read_topic(Audience &audience, std::string_view topic) {
  if (topic == "templates") {
    return {{"templates", describe_templates()}};
  }
  if (topic == "options") {
    return {{"options", view_of_options()}};
  }
  if (topic == "edits") {
    return {{"toml", edits_as_toml()}};
  }
  if (topic == "events") {
    return {{"events", events(audience)}};
  }
  if (topic == "transactions") {
    return {{"in_doubt", doubts(audience)}};
  }
  throw Refusal(404, "no such path; /api/pools lists the pools");
}

// `rest` follows "pools/". A name may hold slashes.
Json call_on_pool(Audience &audience, std::string_view method, const std::string &rest,
                  const Json &body) {
  std::string name = rest;
  if (method == "DELETE") {
    change(audience, command_to_delete(name));
    return Json::object();
  }
  if (method == "PATCH") {
    change(audience, command_to_edit(name, body));
  } else if (const size_t slash = rest.rfind('/'); method == "POST" && slash != std::string::npos) {
    name.resize(slash);
    change(audience, command_to_act(name, rest.substr(slash + 1), body));
  } else if (method != "GET") {
    throw wrong_method();
  }
  return one_pool(audience, name);
}

} // namespace

// It needs no token, so it gives no reasons: they name hosts and users.
Reply readiness(Audience &audience) {
  std::vector<Answer> answers = audience.ask(about("readiness"), kPatienceWithReadiness);
  Json checks = Json::array();
  bool ready = true;
  const auto check = [&](const Json &name, bool up, const Json &state) {
    checks.push_back({{"name", name}, {"status", up_or_down(up)}, {"data", {{"state", state}}}});
    ready = ready && up;
  };
  for (const Json &pool : merged_pools(answers)) {
    check(pool.at("name"), pool.at("ready"), pool.at("state"));
  }
  for (const Answer &answer : answers) {
    if (!has_value(answer)) {
      check(text("process {}", answer.pid), false, "silent");
    }
  }
  return {ready ? 200 : 503, to_text({{"status", up_or_down(ready)}, {"checks", checks}})};
}

Reply metrics(Audience &audience) {
  std::vector<Answer> answers = audience.ask(about("metrics"), kPatience);
  std::vector<Samples> processes;
  for (Answer &answer : answers) {
    if (has_value(answer)) {
      Samples &samples = processes.emplace_back();
      for (Json &family : answer.reply["value"]) {
        samples.push_back(std::move(family.get_ref<std::string &>()));
      }
    }
  }
  return {200, exposition(processes, answers.size() - processes.size()),
          "text/plain; version=0.0.4; charset=utf-8"};
}

Reply status(Audience &audience) {
  std::vector<Answer> answers = audience.ask(about("pools"), kPatience);
  Json pools = merged_pools(answers);
  Json processes = Json::array();
  for (const Answer &answer : answers) {
    processes.push_back({{"pid", answer.pid}, {"answered", has_value(answer)}});
  }
  const bool ready = std::ranges::all_of(answers, has_value) &&
                     std::all_of(pools.begin(), pools.end(), [](const Json &pool) {
                       return pool.at("ready").get<bool>() || pool.at("kind") == "implicit";
                     });
  Json all{{"time", seconds_since_1970(std::chrono::system_clock::now())},
           {"ready", ready},
           {"processes", processes},
           {"bounds", pool::kBounds}};
  all["pools"] = std::move(pools);
  return {200, to_text(all)};
}

std::string advice_for(uint64_t pool) {
  const Listed listed = listed_by_handle(pool);
  return to_text(view_of_advice(listed.pool.readings(), *listed.options));
}

Reply call_api(Audience &audience, std::string_view method, std::string_view path,
               std::string_view body) {
  constexpr std::string_view kPools = "/api/pools/";
  const Json given = body.empty() ? Json::object() : parse_object(body);
  if (path.starts_with(kPools)) {
    return {200, to_text(call_on_pool(audience, method, std::string(path.substr(kPools.size())),
                                      given))};
  }
  if (path == "/api/pools" && method == "POST") {
    const Json command = command_to_create(given);
    change(audience, command);
    return {201, to_text(one_pool(audience, command.at("pool")))};
  }
  if (method != "GET") {
    throw wrong_method();
  }
  return path == "/api/pools"
             ? status(audience)
             : Reply{200, to_text(read_topic(audience, path.substr(path.find('/', 1) + 1)))};
}

} // namespace forebay::admin
