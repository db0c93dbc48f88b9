#pragma once

// The only way that an operator gets a connection string written. It has a registered driver and a
// few fixed keywords, so it can load no library, read no file and name no data source.

#include "admin/json.h"

namespace forebay::admin {

Json describe_templates();

// The options `connection_string`, and for a server `user` and `password`.
Json fill_template(const std::string &name, const std::string &driver, const Json &fields);

} // namespace forebay::admin
