#pragma once

// The driver manager's functions. In this library their names mean our own entry points, so they
// are looked up in the driver manager, and nothing is ever called by name.

#include <dlfcn.h>
#include <sql.h>
#include <sqlext.h>

#include <algorithm>
#include <cstddef>

namespace forebay::driver {

template <size_t Size> struct FunctionName {
  constexpr FunctionName(const char (&name)[Size]) { std::copy_n(name, Size, text); }
  char text[Size];
};

// Null without unixODBC, and then no connect succeeds.
inline void *manager_symbol(const char *name) {
  static void *const library = dlopen("libodbc.so.2", RTLD_NOW | RTLD_LOCAL);
  return library != nullptr ? dlsym(library, name) : nullptr;
}

template <typename Function, FunctionName name>
inline Function *const manager_function = reinterpret_cast<Function *>(manager_symbol(name.text));

#define MANAGER(name) (::forebay::driver::manager_function<decltype(name), #name>)

} // namespace forebay::driver
