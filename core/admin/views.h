#pragma once

// This process's pools in the forms of docs/api.md, and how those of several processes add up.

#include "admin/catalogue.h"
#include "admin/json.h"

namespace forebay::admin {

Json view_of_advice(const pool::Readings &readings, const manager::Options &options);
Json view_of_readiness(const Listed &listed, const pool::Readings &readings);
Json view_of_pool(const Listed &listed);
// Also with its settings and holders.
Json view_in_full(const Listed &listed);
Json view_of_events();
Json view_of_doubts();
Json view_of_options();

// Adds another process's view of the pool, of any of the three kinds.
void merge_view(Json &pool, const Json &other);

double seconds_since_1970(std::chrono::system_clock::time_point time);

} // namespace forebay::admin
