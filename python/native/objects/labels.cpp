#include "objects/labels.h"

#include "objects/arguments.h"

#include <span>

namespace forebay::python {

bool Labels::read(PyObject *mapping, Use use) {
  if (!is_given(mapping)) {
    return true;
  }
  if (!PyDict_Check(mapping) && PyObject_HasAttrString(mapping, "keys") == 0) {
    PyErr_Format(PyExc_TypeError, "labels must be a dict, not %s", Py_TYPE(mapping)->tp_name);
    return false;
  }
  snapshot_.reset(PyDict_New());
  if (!snapshot_ || PyDict_Update(snapshot_.get(), mapping) != 0) {
    return false;
  }
  PyObject *name = nullptr;
  PyObject *value = nullptr;
  for (Py_ssize_t position = 0; PyDict_Next(snapshot_.get(), &position, &name, &value) != 0;) {
    forebay_label &label = labels_.emplace_back();
    const bool removal = use == Use::change && value == Py_None;
    if (!read_text(name, "a label's name", label.name) ||
        !(removal || read_text(value, "a label's value", label.value))) {
      return false;
    }
  }
  return true;
}

PyObject *dict_of(const forebay_label *labels, size_t count) {
  Ref dict(PyDict_New());
  if (!dict) {
    return nullptr;
  }
  for (const forebay_label &label : std::span(labels, count)) {
    const Ref name(readable(label.name));
    const Ref value(name ? readable(label.value) : nullptr);
    if (!value || PyDict_SetItem(dict.get(), name.get(), value.get()) != 0) {
      return nullptr;
    }
  }
  return dict.release();
}

} // namespace forebay::python
