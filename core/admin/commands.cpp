// Turns an operator's requests into commands, or refuses them.

#include "admin/access.h"
#include "admin/edits.h"
#include "admin/refusal.h"
#include "admin/templates.h"
#include "cluster/address.h"
#include "manager/messages.h"
#include "odbc/keywords.h"
#include "pool/ascii.h"
#include "pool/text.h"

namespace forebay::admin {
namespace {

Json command(const std::string &action, const std::string &pool) {
  // One clock for all processes of the machine.
  const auto number = std::chrono::steady_clock::now().time_since_epoch().count();
  return {{"do", action}, {"pool", pool}, {"number", number}};
}

// Under their own names, each as text or null.
Json editable_options(const Json &given) {
  Json options = Json::object();
  for (const auto &item : given.items()) {
    const manager::OptionInfo &option =
        manager::describe_option(item.key().substr(0, item.key().find('.')));
    const Json &value = item.value();
    if (!is_editable(option)) {
      throw Refusal(403, text("`{}` can be changed only by the program or its file", option.name));
    }
    if (value.is_structured() || item.key().find('.') != std::string::npos) {
      throw manager::invalid(text("`{}` takes one value: {}", option.name, option.range));
    }
    // With none, a driver would send one from the environment or the home folder.
    if (option.name == std::string_view("password") &&
        (!value.is_string() || ascii::trim(value.get_ref<const std::string &>()).empty())) {
      throw manager::invalid("`password` must be text, and cannot be removed here");
    }
    options[option.name] = value.is_null() || value.is_string() ? value : Json(value.dump());
  }
  return options;
}

} // namespace

Json command_to_create(const Json &body) {
  for (const auto &item : body.items()) {
    if (!odbc::is_one_of(item.key(), {"name", "template", "driver", "fields", "options"})) {
      throw manager::invalid(
          "a new pool takes only `name`, `template`, `driver`, `fields` and `options`");
    }
  }
  const std::string name = text_in(body, "name");
  // A browser drops the last two from a path.
  if (ascii::trim(name).empty() || name == "." || name == "..") {
    throw manager::invalid("`name` is required, and cannot be \".\" or \"..\"");
  }
  Json made = command("create", name);
  made["options"] =
      fill_template(text_in(body, "template"), text_in(body, "driver"), object_in(body, "fields"));
  made["options"].update(editable_options(object_in(body, "options")));
  return made;
}

Json command_to_edit(const std::string &pool, const Json &options) {
  Json made = command("configure", pool);
  made["options"] = editable_options(options);
  return made;
}

Json command_to_act(const std::string &pool, const std::string &action, const Json &body) {
  Json made = command(ascii::lower(action), pool);
  if (odbc::is_one_of(action, {"node_up", "node_down", "node_drain"})) {
    const auto address = cluster::parse_address(text_in(body, "address"));
    if (!address) {
      throw manager::invalid("`address` must be a node's, such as \"db1:5432\"");
    }
    made["address"] = cluster::to_text(*address);
  } else if (!odbc::is_one_of(action, {"refresh", "purge", "suspend", "drain", "resume"})) {
    throw Refusal(404, "no such action; there are refresh, purge, suspend, drain, resume, "
                       "node_drain, node_down and node_up");
  }
  return made;
}

Json command_to_delete(const std::string &pool) { return command("delete", pool); }

} // namespace forebay::admin
