#pragma once

#include "txn/log.h"

#include <memory>

namespace forebay::manager {

// The decision log in a database, over a pool of its own. It reaches no server yet. A relative path
// starts from `folder`.
std::shared_ptr<txn::Log> make_log(const std::string &connection_string, const std::string &folder);

} // namespace forebay::manager
