#include "objects/errors.h"

#include <cstdarg>

namespace forebay::python {
namespace {

PyObject *error_for = nullptr;

void set_error(int32_t status, const char *sqlstate, const Ref &message, int32_t native) {
  if (!message) {
    return;
  }
  const Ref error(
      PyObject_CallFunction(error_for, "iNOi", status, readable(sqlstate), message.get(), native));
  if (error) {
    PyErr_SetObject(as_object(Py_TYPE(error.get())), error.get());
  }
}

} // namespace

bool import_errors() {
  error_for = import_from("forebay._errors", "error_for");
  return error_for != nullptr;
}

std::nullptr_t fail(forebay_error *error) {
  if (error == nullptr) {
    // The library had no memory even for the error.
    PyErr_NoMemory();
    return nullptr;
  }
  set_error(forebay_error_status(error), forebay_error_sqlstate(error),
            Ref(readable(forebay_error_message(error))), forebay_error_native(error));
  forebay_error_free(error);
  return nullptr;
}

std::nullptr_t fail(int32_t status, const char *sqlstate, const char *format, ...) {
  PyErr_Clear();
  va_list arguments;
  va_start(arguments, format);
  const Ref message(PyUnicode_FromFormatV(format, arguments));
  va_end(arguments);
  set_error(status, sqlstate, message, 0);
  return nullptr;
}

} // namespace forebay::python
