#pragma once

// What a file says, as options by name. No value is checked yet, and nothing is touched.

#include "manager/file/variables.h"
#include "manager/options.h"

namespace forebay::manager {

struct PoolSection {
  std::string name;
  std::string place;
  std::vector<Assignment> options; // each with its place, and under the option's own name
};

// Empty if the file has none.
using AdminSection = std::optional<std::vector<Assignment>>;

struct Sections {
  std::vector<PoolSection> pools; // in the order of the file
  std::optional<std::vector<Assignment>> transactions;
  AdminSection admin;
};

// Replaces variables too. `file` is for messages.
Sections read_sections(std::string_view contents, std::string_view file,
                       const Environment &environment);

} // namespace forebay::manager
