#include "objects/arguments.h"

#include "objects/errors.h"
#include "objects/values.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace forebay::python {

bool Arguments::read(const char *function, std::span<const char *const> names,
                     Py_ssize_t positional, std::span<PyObject *> found) const {
  if (count > positional) {
    PyErr_Format(PyExc_TypeError, "%s() takes at most %zd by position, not %zd arguments", function,
                 positional, count);
    return false;
  }
  std::copy_n(values, count, found.begin());
  const Py_ssize_t given = keywords == nullptr ? 0 : PyTuple_GET_SIZE(keywords);
  for (Py_ssize_t i = 0; i < given; ++i) {
    PyObject *keyword = PyTuple_GET_ITEM(keywords, i);
    const auto name = std::ranges::find_if(names, [&](const char *known) {
      return PyUnicode_CompareWithASCIIString(keyword, known) == 0;
    });
    if (name == names.end()) {
      std::string known;
      for (const char *each : names) {
        known.append(known.empty() ? "'" : ", '").append(each).append("'");
      }
      PyErr_Format(PyExc_TypeError, "%s() got an unexpected keyword argument %R; it takes %s",
                   function, keyword, known.c_str());
      return false;
    }
    if (name - names.begin() < count) {
      PyErr_Format(PyExc_TypeError, "%s() got multiple values for argument %R", function, keyword);
      return false;
    }
    found[static_cast<size_t>(name - names.begin())] = values[count + i];
  }
  return true;
}

bool Arguments::keyword(const char *function, const char *name, PyObject *&value) const {
  return keywords == nullptr ||
         Arguments{values + count, 0, keywords}.read(function, {&name, 1}, 0, {&value, 1});
}

bool Arguments::only(const char *function, const char *name, PyObject *&value) const {
  return read(function, {&name, 1}, 1, {&value, 1});
}

bool read_text(PyObject *object, const char *name, const char *&text) {
  if (!PyUnicode_Check(object)) {
    PyErr_Format(PyExc_TypeError, "%s must be a str, not %s", name, Py_TYPE(object)->tp_name);
    return false;
  }
  Py_ssize_t size = 0;
  text = PyUnicode_AsUTF8AndSize(object, &size);
  if (text == nullptr || std::strlen(text) != static_cast<size_t>(size)) {
    // This also drops the codec's exception, which holds a text that may be a secret.
    fail(FOREBAY_INVALID_ARGUMENT, "HY024", "%s must not hold a NUL or a lone surrogate", name);
    return false;
  }
  return true;
}

bool read_timeout(PyObject *timeout, int64_t &milliseconds) {
  if (!is_given(timeout)) {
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
