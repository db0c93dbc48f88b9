#pragma once

// What operators have changed in this process. A command is {"do", "pool", "number"}, with
// "options" or "address" where it has them; a later one has a higher number. Those that last are
// kept, for a process that joins later, and to be shown as TOML.

#include "admin/json.h"

namespace forebay::admin {

// These check what an operator may do, and throw a Refusal or an Error.
Json command_to_create(const Json &body);
Json command_to_edit(const std::string &pool, const Json &options);
Json command_to_act(const std::string &pool, const std::string &action, const Json &body);
Json command_to_delete(const std::string &pool);

void carry_out(const Json &command);

Json lasting_commands();
// Keeps those that are new here, and carries out all that are due, as far as their pools are open.
void catch_up(const Json &commands);

bool was_created(const std::string &pool);
std::string edits_as_toml();

} // namespace forebay::admin
