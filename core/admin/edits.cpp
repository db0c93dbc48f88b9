#include "admin/edits.h"

#include "admin/catalogue.h"
#include "admin/refusal.h"
#include "manager/forks.h"
#include "manager/implicit/pools.h"
#include "manager/nodes.h"
#include "manager/transactions/setup.h"
#include "pool/ascii.h"
#include "pool/callbacks.h"
#include "pool/runtime.h"
#include "pool/text.h"

namespace forebay::admin {
namespace {

struct Kept {
  Json command;
  bool done = false;
};

// A pool's latest command on each topic, in the order in which they must be carried out.
using Topics = std::map<std::string, Kept>;
constexpr const char *kLife = "1 life";
constexpr const char *kOptions = "2 options";

struct Journal {
  std::mutex mutex; // held while a command is carried out
  std::map<std::string, Topics> pools;
};

Journal &journal() { return manager::guarded_over_forks<Journal>(); }

// A command takes these two locks under ours, and a file's load takes ours under its own, whose
// hooks come later.
[[gnu::constructor(103)]] void prepare_journal_for_forks() {
  manager::prepare_transactions_for_forks();
  manager::shared_pools();
  journal();
}

// Empty if it has no lasting effect.
std::string topic_of(const Json &command) {
  const std::string action = command.at("do");
  if (action == "refresh" || action == "purge") {
    return "";
  }
  if (action == "create" || action == "delete") {
    return kLife;
  }
  return action == "configure" ? kOptions : "3 hold " + command.value("address", "");
}

bool has_later(const Topics &topics, const std::string &topic, const Json &command) {
  const auto kept = topics.find(topic);
  return kept != topics.end() && kept->second.command.at("number") >= command.at("number");
}

void keep(const Json &command, bool done) {
  const std::string topic = topic_of(command);
  if (topic.empty()) {
    return;
  }
  Topics &topics = journal().pools[command.at("pool")];
  if (has_later(topics, kLife, command) || has_later(topics, topic, command)) {
    return;
  }
  if (topic == kLife) {
    topics.clear();
  }
  const auto [kept, is_first] = topics.try_emplace(topic, Kept{command, done});
  if (!is_first && topic == kOptions) {
    kept->second.command["options"].update(command.at("options"));
    kept->second.command["number"] = command.at("number");
    kept->second.done = kept->second.done && done;
  } else {
    kept->second = {command, done};
  }
}

bool is_created(const std::string &pool) {
  const auto topics = journal().pools.find(pool);
  return topics != journal().pools.end() && topics->second.contains(kLife) &&
         topics->second.at(kLife).command.at("do") == "create";
}

std::vector<manager::Assignment> assignments_in(const Json &command) {
  std::vector<manager::Assignment> assignments;
  for (const auto &item : command.at("options").items()) {
    assignments.push_back({item.key(), item.value().is_null()
                                           ? std::nullopt
                                           : std::optional(item.value().get<std::string>())});
  }
  return assignments;
}

void create(const std::string &name, const Json &command) {
  if (std::ranges::any_of(list_pools(), [&](const Listed &open) { return open.name == name; })) {
    throw Refusal(409, text("a pool named '{}' is already open; choose another name", name));
  }
  std::vector<manager::Assignment> options = assignments_in(command);
  options.push_back({"name", name});
  manager::open_pool(options);
}

// Adding a node would send the pool's login to it.
void act_on_node(const pool::Pool &pool, const std::string &action, const std::string &address) {
  const auto nodes = manager::nodes_of(pool);
  if (std::ranges::find(nodes, address, &cluster::NodeReport::address) == nodes.end()) {
    throw Refusal(404, "the pool lists no such node, and only the program can add one");
  }
  action == "node_up" ? manager::node_up(pool, address)
                      : manager::node_down(pool, address, action == "node_drain");
}

void act(const Listed &target, const std::string &action, const Json &command) {
  if (action == "refresh") {
    target.pool.refresh();
  } else if (action == "purge") {
    target.pool.purge();
  } else if (target.is_implicit()) {
    throw Refusal(403, "a pool of connect() can only be refreshed or purged");
  } else if (action == "configure") {
    manager::configure_pool(target.handle, assignments_in(command));
  } else if (action == "drain") {
    target.pool.drain();
  } else if (action == "suspend" || action == "resume") {
    target.pool.set_suspended(action == "suspend");
  } else if (action == "delete") {
    try {
      manager::close_pool(target.handle, Duration{});
    } catch (const Error &) { // each connection closes when it comes back
    }
  } else {
    act_on_node(target.pool, action, command.at("address"));
  }
}

void perform(const Json &command) {
  const std::string action = command.at("do");
  const std::string name = command.at("pool");
  action == "create" ? create(name, command) : act(find_listed(name), action, command);
  std::string subject = command.contains("address") ? ' ' + command.value("address", "") : "";
  if (action == "configure") {
    for (const auto &item : command.at("options").items()) {
      subject += ' ' + item.key();
    }
  }
  pool::Runtime::instance().log(FOREBAY_LOG_INFO, name,
                                text("by an operator: {}{}", action, subject));
}

// JSON's strings are TOML's too.
std::string toml_text(std::string value) {
  for (size_t at = value.find("${"); at != std::string::npos; at = value.find("${", at + 3)) {
    value.insert(at, 1, '$');
  }
  return to_text(value);
}

std::string toml_line(const std::string &pool, const std::string &option, const Json &value) {
  if (value.is_null()) {
    return text("# remove {}", option);
  }
  if (option == "password") {
    std::string variable;
    for (const char c : ascii::lower(pool)) {
      variable += ascii::is_letter(c)                       ? static_cast<char>(c - 'a' + 'A')
                  : ascii::is_digit(c) && !variable.empty() ? c
                                                            : '_';
    }
    return text("password = \"${{{}_PASSWORD}}\"", variable);
  }
  const std::string written = value;
  const Json typed = Json::parse(written, nullptr, false);
  const bool is_bare = (typed.is_number_integer() || typed.is_boolean()) &&
                       manager::describe_option(option).type != std::string_view("text");
  return text("{} = {}", option, is_bare ? typed.dump() : toml_text(written));
}

} // namespace

void carry_out(const Json &command) {
  const pool::Callbacks after_the_lock;
  const std::lock_guard lock(journal().mutex);
  if (command.at("do") == "delete" && !is_created(command.at("pool"))) {
    find_listed(command.at("pool"));
    throw Refusal(403, "only a pool that was created here can be closed here");
  }
  perform(command);
  keep(command, true);
}

Json lasting_commands() {
  Json commands = Json::array();
  const std::lock_guard lock(journal().mutex);
  for (const auto &[name, topics] : journal().pools) {
    for (const auto &[topic, kept] : topics) {
      commands.push_back(kept.command);
    }
  }
  return commands;
}

void catch_up(const Json &commands) {
  const pool::Callbacks after_the_lock;
  const std::lock_guard lock(journal().mutex);
  for (const Json &command : commands) {
    // A pool of that name that was not created here is the program's own.
    keep(command, command.at("do") == "delete" && !is_created(command.at("pool")));
  }
  for (auto &[name, topics] : journal().pools) {
    for (auto &[topic, kept] : topics) {
      try {
        if (!std::exchange(kept.done, true)) {
          perform(kept.command);
        }
      } catch (const std::exception &) {
        const Refusal refusal = current_refusal();
        kept.done = refusal.code != 404 || topic == kLife; // the pool or node may yet appear
        if (refusal.code != 404) {
          pool::Runtime::instance().log(
              FOREBAY_LOG_WARNING, name,
              text("an operator's change cannot be made in this process: {}", refusal.message));
        }
      }
    }
  }
}

bool was_created(const std::string &pool) {
  const std::lock_guard lock(journal().mutex);
  return is_created(pool);
}

std::string edits_as_toml() {
  std::map<std::string, Json> options;
  for (const Json &command : lasting_commands()) {
    if (!command.value("options", Json()).empty()) {
      options[command.at("pool")].update(command.at("options"));
    }
  }
  std::string toml;
  for (const auto &[name, written] : options) {
    const bool is_bare = std::ranges::all_of(name, [](char c) {
      return ascii::is_letter(c) || ascii::is_digit(c) || c == '_' || c == '-';
    });
    toml += text("{}[pools.{}]\n", toml.empty() ? "" : "\n", is_bare ? name : to_text(name));
    for (const auto &item : written.items()) {
      toml += toml_line(name, item.key(), item.value()) + '\n';
    }
  }
  return toml;
}

} // namespace forebay::admin
