#include "admin/questions.h"

#include "admin/edits.h"
#include "admin/metrics.h"
#include "admin/refusal.h"
#include "admin/views.h"

#include <unistd.h>

namespace forebay::admin {
namespace {

constexpr Duration kPatienceWithProbes = std::chrono::milliseconds(250);

Json own_answer(const Json &question) {
  const std::string about = question.at("about");
  Json all = Json::array();
  if (about == "readiness") {
    probe_pools(kPatienceWithProbes);
    for (const Listed &listed : list_pools()) {
      if (!listed.is_implicit()) {
        all.push_back(view_of_readiness(listed, listed.pool.readings()));
      }
    }
  } else if (about == "pools") {
    for (const Listed &listed : list_pools()) {
      all.push_back(view_of_pool(listed));
    }
  } else if (about == "metrics") {
    for (std::string &family : own_samples()) {
      all.push_back(std::move(family));
    }
  } else if (about == "pool") {
    all.push_back(view_in_full(find_listed(question.at("name"))));
  } else if (about == "change") {
    carry_out(question.at("command"));
  } else {
    all = about == "events" ? view_of_events() : view_of_doubts();
  }
  return all;
}

} // namespace

Json reply_to(const Json &question) {
  Json reply = Json::object();
  try {
    Json value = own_answer(question);
    reply["value"] = std::move(value);
  } catch (const std::exception &) {
    const Refusal refusal = current_refusal();
    reply = {{"code", refusal.code}, {"error", refusal.message}};
  }
  return reply;
}

std::vector<Answer> ask_alone(const Json &question) {
  std::vector<Answer> answers;
  answers.push_back({::getpid(), reply_to(question)});
  return answers;
}

} // namespace forebay::admin
