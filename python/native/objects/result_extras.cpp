#include "objects/result_extras.h"

#include "objects/borrow.h"
#include "objects/habits.h"
#include "objects/row.h"

#include <algorithm>
#include <span>

namespace forebay::python {
namespace {

template <typename Item, typename Convert>
PyObject *list_of(std::span<const Item> items, Convert convert) {
  Ref list(PyList_New(0));
  for (const Item &item : items) {
    const Ref converted(list ? convert(item) : nullptr);
    if (!converted || PyList_Append(list.get(), converted.get()) != 0) {
      return nullptr;
    }
  }
  return list.release();
}

PyObject *as_in_pyodbc(const forebay_message &message) {
  return Py_BuildValue("NN", PyUnicode_FromFormat("[%s] (%d)", message.sqlstate, message.native),
                       readable(message.text));
}

} // namespace

bool ResultExtras::take_from(forebay_result &first) {
  if (first.results_left != 0) {
    next = forebay_result_next(&first);
  }
  if (first.message_count == 0) {
    return true;
  }
  messages = list_of(std::span(first.messages, first.message_count), as_in_pyodbc);
  return messages != nullptr;
}

PyObject *ResultExtras::tailor(const forebay_result &first, Borrow &connection, bool lowercase) {
  const std::span columns(first.columns, first.column_count);
  const bool uuids = std::ranges::count(columns, FOREBAY_UUID, &forebay_column::type) != 0 &&
                     is_on(Switch::native_uuid);
  lowercase = lowercase || is_on(Switch::lowercase);
  Ref layout(layout_of(first));
  if (!layout || (!uuids && !lowercase && connection.converters == nullptr)) {
    return layout.release();
  }
  const Ref function(import_from("forebay._converters", "tailor"));
  const auto sql_type = [](const forebay_column &column) {
    return PyLong_FromLong(column.sql_type);
  };
  const Ref outcome(!function ? nullptr
                              : PyObject_CallFunction(function.get(), "OONii", &connection,
                                                      description_of(layout.get()),
                                                      list_of(columns, sql_type), int{lowercase},
                                                      int{uuids}));
  if (!outcome) {
    return nullptr;
  }
  converters = Py_NewRef(PyTuple_GET_ITEM(outcome.get(), 1));
  return make_layout(PyTuple_GET_ITEM(outcome.get(), 0));
}

void ResultExtras::clear() {
  if (next != nullptr) {
    forebay_result_free(std::exchange(next, nullptr));
  }
  Py_CLEAR(messages);
  Py_CLEAR(converters);
}

} // namespace forebay::python
