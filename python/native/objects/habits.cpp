#include "objects/habits.h"

#include <array>

namespace forebay::python {
namespace {

PyObject *package_variables = nullptr;
std::array<PyObject *, 3> switch_names{};

} // namespace

bool import_habits() {
  package_variables = import_from("forebay", "__dict__");
  switch_names = {PyUnicode_InternFromString("lowercase"),
                  PyUnicode_InternFromString("native_uuid"), PyUnicode_InternFromString("pooling")};
  return PyErr_Occurred() == nullptr;
}

bool is_on(Switch which) {
  PyObject *value =
      PyDict_GetItemWithError(package_variables, switch_names[static_cast<size_t>(which)]);
  return value != Py_False && value != nullptr && PyLong_Check(value) &&
         PyObject_IsTrue(value) == 1;
}

// An immutable type cannot inherit from a class that is not.
bool adopt_members(PyTypeObject *type, const char *module_name, const char *class_name) {
  const Ref source(import_from(module_name, class_name));
  if (!source) {
    return false;
  }
  PyObject *name = nullptr;
  PyObject *member = nullptr;
  for (Py_ssize_t at = 0; PyDict_Next(reinterpret_cast<PyTypeObject *>(source.get())->tp_dict, &at,
                                      &name, &member) != 0;) {
    if (PyUnicode_ReadChar(name, 0) != '_' && PyDict_SetItem(type->tp_dict, name, member) != 0) {
      return false;
    }
  }
  PyType_Modified(type);
  return true;
}

} // namespace forebay::python
