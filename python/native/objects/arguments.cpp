#include "objects/arguments.h"

#include "objects/errors.h"
#include "objects/values.h"

#include <cmath>

namespace forebay::python {

bool Arguments::keyword(const char *function, const char *name, PyObject *&value) const {
  const Py_ssize_t given = keywords == nullptr ? 0 : PyTuple_GET_SIZE(keywords);
  for (Py_ssize_t i = 0; i < given; ++i) {
    PyObject *keyword = PyTuple_GET_ITEM(keywords, i);
    if (PyUnicode_CompareWithASCIIString(keyword, name) != 0) {
      PyErr_Format(PyExc_TypeError, "%s() got an unexpected keyword argument %R; it takes '%s'",
                   function, keyword, name);
      return false;
    }
    value = values[count + i];
  }
  return true;
}

bool Arguments::only(const char *function, const char *name, PyObject *&value) const {
  PyObject *named = nullptr;
  if (!keyword(function, name, named)) {
    return false;
  }
  if (count > (named == nullptr ? 1 : 0)) {
    PyErr_Format(PyExc_TypeError, "%s() takes at most one argument, '%s'", function, name);
    return false;
  }
  if (count == 1 || named != nullptr) {
    value = values[0];
  }
  return true;
}

bool read_timeout(PyObject *timeout, int64_t &milliseconds) {
  if (timeout == nullptr || timeout == Py_None) {
    return true;
  }
  const Ref number(is_timedelta(timeout) ? PyObject_CallMethod(timeout, "total_seconds", nullptr)
                                         : Py_NewRef(timeout));
  if (!number) {
    return false;
  }
  const double seconds = PyFloat_AsDouble(number.get());
  if (seconds == -1 && PyErr_Occurred() != nullptr) {
    if (PyErr_ExceptionMatches(PyExc_TypeError) != 0) {
      PyErr_Format(PyExc_TypeError, "timeout must be seconds, a timedelta or None, not %s",
                   Py_TYPE(timeout)->tp_name);
    }
    return false;
  }
  constexpr double kCentury = 100 * 365.25 * 86400;
  if (seconds == -1 || seconds > kCentury) {
    milliseconds = FOREBAY_FOREVER;
  } else if (seconds >= 0) {
    milliseconds = static_cast<int64_t>(std::ceil(seconds * 1000));
  } else {
    fail(FOREBAY_INVALID_ARGUMENT, "HY024",
         "timeout must be 0 or more seconds, or -1 for no limit, not %R", timeout);
    return false;
  }
  return true;
}

} // namespace forebay::python
