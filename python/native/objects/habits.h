#pragma once

// Where the native objects reach the parts of pyodbc's interface that are written in Python.

#include "cpython.h"

namespace forebay::python {

bool import_habits();

// The package's variables of these names.
enum class Switch { lowercase, native_uuid, pooling };
bool is_on(Switch which);

// Gives `type` the members of a class that is written in Python.
bool adopt_members(PyTypeObject *type, const char *module_name, const char *class_name);

} // namespace forebay::python
