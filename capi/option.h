#pragma once

#include "manager/options.h"

#include <forebay.h>

#include <vector>

namespace forebay::capi {

// Checked for nulls and for their number.
std::span<const forebay_option> options_of(const forebay_option *options, size_t count);

std::vector<manager::Assignment> assignments_of(const forebay_option *options, size_t count);
std::vector<manager::Assignment> assignments_of(const forebay_pool_config *config);

} // namespace forebay::capi
