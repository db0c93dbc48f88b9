#pragma once

// What an operator may see of a pool's options, and change. Each rule names what is allowed, so an
// option or keyword that it has not heard of is neither shown nor changed.

#include "manager/options.h"

namespace forebay::admin {

inline constexpr const char *kMask = "***";

// No editable option says where a pool connects, so none can send its secrets elsewhere.
bool is_editable(const manager::OptionInfo &option);
bool is_hidden(const manager::OptionInfo &option);

std::string redacted(const std::string &connection_string);

} // namespace forebay::admin
