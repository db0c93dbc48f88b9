#include "objects/row.h"

#include "objects/values.h"

#include <array>

namespace forebay::python {
namespace {

// Not tracked by the garbage collector, which would visit every row of a large result many times:
// values from a database refer to nothing. As in pyodbc, a cycle made by assigning to a row stays.
struct Row {
  PyVarObject base;
  PyObject *layout;

  Py_ssize_t size() const { return base.ob_size; }
  PyObject **values() { return reinterpret_cast<PyObject **>(this + 1); }
};

PyTypeObject *row_type = nullptr;

struct KnownLayout {
  uint64_t shape;
  PyObject *layout;
};
std::array<KnownLayout, 509> known_layouts;

PyObject *describe(const forebay_result &result) {
  Ref description(PyTuple_New(static_cast<Py_ssize_t>(result.column_count)));
  for (size_t i = 0; description && i < result.column_count; ++i) {
    const forebay_column &column = result.columns[i];
    PyObject *known_nullable = column.nullable == 0 ? Py_False : Py_True;
    const auto precision = static_cast<long long>(column.precision);
    PyObject *item =
        Py_BuildValue("NOOLLiO", readable(column.name), type_code(column.type), Py_None, precision,
                      precision, column.scale, column.nullable == 2 ? Py_None : known_nullable);
    if (item == nullptr) {
      return nullptr;
    }
    PyTuple_SET_ITEM(description.get(), static_cast<Py_ssize_t>(i), item);
  }
  return description.release();
}

template <typename ValueAt> PyObject *build(PyObject *layout, Py_ssize_t size, ValueAt value_at) {
  Row *row = PyObject_NewVar(Row, row_type, size);
  if (row == nullptr) {
    return nullptr;
  }
  row->layout = Py_NewRef(layout);
  for (Py_ssize_t i = 0; i < size; ++i) {
    row->values()[i] = value_at(i);
    if (row->values()[i] == nullptr) {
      row->base.ob_size = i;
      Py_DECREF(row);
      return nullptr;
    }
  }
  return as_object(row);
}

PyObject *construct(PyTypeObject * /*type*/, PyObject *arguments, PyObject * /*keywords*/) {
  PyObject *description = nullptr;
  PyObject *values = nullptr;
  if (PyArg_ParseTuple(arguments, "O!O!:Row", &PyTuple_Type, &description, &PyTuple_Type,
                       &values) == 0) {
    return nullptr;
  }
  if (PyTuple_GET_SIZE(description) != PyTuple_GET_SIZE(values)) {
    return PyErr_Format(PyExc_ValueError, "a Row needs one value for each column");
  }
  const Ref layout(make_layout(description));
  const auto value_at = [&](Py_ssize_t i) { return Py_NewRef(PyTuple_GET_ITEM(values, i)); };
  return layout ? build(layout.get(), PyTuple_GET_SIZE(values), value_at) : nullptr;
}

void destroy(Row *self) {
  for (Py_ssize_t i = 0; i < self->size(); ++i) {
    Py_DECREF(self->values()[i]);
  }
  Py_DECREF(self->layout);
  free_object(as_object(self));
}

PyObject *to_tuple(Row *self) {
  PyObject *tuple = PyTuple_New(self->size());
  for (Py_ssize_t i = 0; tuple != nullptr && i < self->size(); ++i) {
    PyTuple_SET_ITEM(tuple, i, Py_NewRef(self->values()[i]));
  }
  return tuple;
}

template <PyObject *(*Function)(PyObject *)> PyObject *as_for_tuple(Row *self) {
  const Ref tuple(to_tuple(self));
  return tuple ? Function(tuple.get()) : nullptr;
}

Py_ssize_t length(Row *self) { return self->size(); }

PyObject *item(Row *self, Py_ssize_t index) {
  if (index < 0 || index >= self->size()) {
    return PyErr_Format(PyExc_IndexError, "row index out of range");
  }
  return Py_NewRef(self->values()[index]);
}

// Null, with no exception, if there is no such column.
PyObject *named(Row *self, PyObject *name) {
  PyObject *position = PyDict_GetItem(PyTuple_GET_ITEM(self->layout, 1), name);
  return position == nullptr ? nullptr : Py_NewRef(self->values()[PyLong_AsSsize_t(position)]);
}

PyObject *subscript(Row *self, PyObject *key) {
  if (PyLong_Check(key)) {
    const Py_ssize_t index = PyNumber_AsSsize_t(key, nullptr);
    return item(self, index < 0 ? index + self->size() : index);
  }
  if (PyUnicode_Check(key)) {
    PyObject *value = named(self, key);
    if (value == nullptr) {
      PyErr_SetObject(PyExc_KeyError, key);
    }
    return value;
  }
  const Ref tuple(to_tuple(self));
  return tuple ? PyObject_GetItem(tuple.get(), key) : nullptr;
}

PyObject *attribute(Row *self, PyObject *name) {
  PyObject *value = named(self, name);
  return value != nullptr ? value : PyObject_GenericGetAttr(as_object(self), name);
}

int assign_item(Row *self, Py_ssize_t index, PyObject *value) {
  if (value == nullptr) {
    PyErr_SetString(PyExc_TypeError, "a row's values can be replaced, but not deleted");
    return -1;
  }
  const Ref old(item(self, index));
  if (old) {
    Py_DECREF(std::exchange(self->values()[index], Py_NewRef(value)));
  }
  return old ? 0 : -1;
}

int assign_attribute(Row *self, PyObject *name, PyObject *value) {
  PyObject *position = PyDict_GetItem(PyTuple_GET_ITEM(self->layout, 1), name);
  return position != nullptr ? assign_item(self, PyLong_AsSsize_t(position), value)
                             : PyObject_GenericSetAttr(as_object(self), name, value);
}

// The tuple hands a comparison with another row back to that row, which converts itself in turn.
PyObject *compare(Row *self, PyObject *other, int operation) {
  if (!PyTuple_Check(other) && !Py_IS_TYPE(other, row_type)) {
    Py_RETURN_NOTIMPLEMENTED;
  }
  const Ref tuple(to_tuple(self));
  return tuple ? PyObject_RichCompare(tuple.get(), other, operation) : nullptr;
}

// A row may have been made to hold itself, and a tuple's hash has no guard.
Py_hash_t hash(Row *self) {
  const Ref tuple(to_tuple(self));
  if (!tuple || Py_EnterRecursiveCall(" while hashing a row") != 0) {
    return -1;
  }
  const Py_hash_t outcome = PyObject_Hash(tuple.get());
  Py_LeaveRecursiveCall();
  return outcome;
}

PyObject *reduce(Row *self, PyObject * /*unused*/) {
  return Py_BuildValue("O(ON)", row_type, description_of(self->layout), to_tuple(self));
}

PyObject *get_description(Row *self, void * /*unused*/) {
  return Py_NewRef(description_of(self->layout));
}

PyMethodDef methods[] = {{"__reduce__", method(reduce), METH_NOARGS, nullptr}, {}};

PyGetSetDef properties[] = {{"cursor_description", get_with(get_description), nullptr,
                             "The `description` of the cursor that gave this row."},
                            {}};

PyType_Slot slots[] = {
    {Py_tp_doc, const_cast<char *>("Row(description, values, /)\n--\n\n"
                                   "A row: like a tuple, with its columns by name too.")},
    {Py_tp_new, slot(construct)},
    {Py_tp_dealloc, slot(destroy)},
    {Py_tp_repr, slot(as_for_tuple<PyObject_Repr>)},
    {Py_tp_iter, slot(as_for_tuple<PyObject_GetIter>)},
    {Py_tp_hash, slot(hash)},
    {Py_tp_richcompare, slot(compare)},
    {Py_tp_getattro, slot(attribute)},
    {Py_tp_setattro, slot(assign_attribute)},
    {Py_sq_ass_item, slot(assign_item)},
    {Py_sq_length, slot(length)},
    {Py_sq_item, slot(item)},
    {Py_mp_subscript, slot(subscript)},
    {Py_tp_methods, methods},
    {Py_tp_getset, properties},
    {}};

} // namespace

bool add_row_type(PyObject *module) {
  row_type = add_type(module, {"forebay.Row", sizeof(Row), sizeof(PyObject *),
                               kFinalType | Py_TPFLAGS_SEQUENCE, slots});
  return row_type != nullptr;
}

// A layout is the pair (description, {name: position}). Of two equal names the last wins, as in
// pyodbc.
PyObject *make_layout(PyObject *description) {
  const Ref positions(PyDict_New());
  for (Py_ssize_t i = 0; positions && i < PyTuple_GET_SIZE(description); ++i) {
    const Ref name(PySequence_GetItem(PyTuple_GET_ITEM(description, i), 0));
    const Ref position(name ? PyLong_FromSsize_t(i) : nullptr);
    if (!position || PyDict_SetItem(positions.get(), name.get(), position.get()) != 0) {
      return nullptr;
    }
  }
  return positions ? PyTuple_Pack(2, description, positions.get()) : nullptr;
}

PyObject *layout_of(const forebay_result &result) {
  KnownLayout &known = known_layouts[result.shape % known_layouts.size()];
  if (known.layout != nullptr && known.shape == result.shape) {
    return Py_NewRef(known.layout);
  }
  const Ref description(describe(result));
  PyObject *layout = description ? make_layout(description.get()) : nullptr;
  if (layout != nullptr) {
    Py_XDECREF(std::exchange(known, {result.shape, Py_NewRef(layout)}).layout);
  }
  return layout;
}

PyObject *description_of(PyObject *layout) { return PyTuple_GET_ITEM(layout, 0); }

PyObject *make_row(PyObject *layout, const forebay_result &result, size_t index) {
  const forebay_value *values = result.values + index * result.column_count;
  return build(layout, static_cast<Py_ssize_t>(result.column_count),
               [&](Py_ssize_t i) { return to_python(values[i], result.columns[i]); });
}

PyObject *make_converted_row(PyObject *layout, const forebay_result &result, size_t index,
                             PyObject *converters) {
  const forebay_value *values = result.values + index * result.column_count;
  return build(layout, static_cast<Py_ssize_t>(result.column_count), [&](Py_ssize_t i) {
    PyObject *converter = PyTuple_GET_ITEM(converters, i);
    forebay_value value = values[i];
    if (converter == Py_None || value.type == FOREBAY_NULL) {
      return to_python(value, result.columns[i]);
    }
    // Only a converter can make sense of text that is not UTF-8.
    const bool is_text = value.type == FOREBAY_TEXT && result.columns[i].type != FOREBAY_UUID;
    value.type = is_text ? FOREBAY_BYTES : value.type;
    const Ref given(to_python(value, result.columns[i]));
    PyObject *converted = given ? PyObject_CallOneArg(converter, given.get()) : nullptr;
    if (converted == nullptr && PyErr_ExceptionMatches(PyExc_StopIteration) != 0) {
      // A loop over the cursor would take it for the last row.
      PyErr_SetString(PyExc_RuntimeError, "an output converter raised StopIteration");
    }
    return converted;
  });
}

PyObject *dict_of_row(PyObject *row) {
  auto *self = reinterpret_cast<Row *>(row);
  Ref dict(PyDict_New());
  PyObject *name = nullptr;
  PyObject *position = nullptr;
  for (Py_ssize_t at = 0;
       dict && PyDict_Next(PyTuple_GET_ITEM(self->layout, 1), &at, &name, &position) != 0;) {
    if (PyDict_SetItem(dict.get(), name, self->values()[PyLong_AsSsize_t(position)]) != 0) {
      return nullptr;
    }
  }
  return dict.release();
}

} // namespace forebay::python
