#pragma once

#include "odbc/settings.h"
#include "pool/adapter.h"

#include <memory>

namespace forebay::odbc {

// Reaches no server. Throws if the connection string is malformed, or names a driver or data source
// that is not installed.
std::shared_ptr<pool::Adapter> make_adapter(const Settings &settings);

} // namespace forebay::odbc
