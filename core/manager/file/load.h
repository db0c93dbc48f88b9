#pragma once

// Opens the pools that files declare, and keeps them as the files say.

#include "manager/file/sections.h"
#include "manager/registry.h"

namespace forebay::manager {

// Checks a section's options and its driver. Relative paths start from `folder`.
Declaration declare(const PoolSection &section, const std::string &folder);

// With no `path`, the file that FOREBAY_CONFIG names. A bad file changes nothing.
void load_file(std::optional<std::string> path);

// core/admin builds on the manager, so it says here, at load, what becomes of a file's [admin].
// `prepare` may throw, and changes nothing; what it gives is called once the file has proved good.
using PrepareAdmin = std::function<void()> (*)(const std::string &file,
                                               const AdminSection &section);
void on_admin_section(PrepareAdmin prepare);

// Loads the file that FOREBAY_CONFIG names, if there is one and no file has been loaded.
void load_default_file();

} // namespace forebay::manager
