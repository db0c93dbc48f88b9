#include "objects/cursor_fetch.h"

#include "objects/arguments.h"
#include "objects/arrow.h"
#include "objects/row.h"

namespace forebay::python::cursors {
namespace {

bool fetch_block(Cursor *self) {
  forebay_result *next = nullptr;
  bool started = false;
  const bool succeeded = self->connection->run(
      ~self->statement, [&, conn = self->connection->handle](forebay_error **error) {
        started = true;
        return forebay_fetch(conn, self->block->more, &next, error);
      });
  if (started) {
    forebay_result_free(std::exchange(self->block, next));
    self->next_row = 0;
  }
  return succeeded;
}

// Null, with no exception, after the last row.
PyObject *next_row(Cursor *self) {
  while (self->block != nullptr && self->next_row == self->block->row_count) {
    if (self->block->more == 0 || !fetch_block(self)) {
      return nullptr;
    }
  }
  if (self->block == nullptr) {
    return nullptr;
  }
  PyObject *converters = self->extras.converters;
  return converters == nullptr
             ? make_row(self->layout, *self->block, self->next_row++)
             : make_converted_row(self->layout, *self->block, self->next_row++, converters);
}

PyObject *next_row_or_dict(Cursor *self) {
  Ref row(next_row(self));
  return row && self->rows_as_dicts ? dict_of_row(row.get()) : row.release();
}

template <typename Body> PyObject *fetching(Cursor *self, Body body) {
  return exclusively(self, [&]() -> PyObject * {
    while (self->layout == nullptr && self->extras.next != nullptr) {
      if (!advance(self)) {
        return nullptr;
      }
    }
    if (self->layout == nullptr) {
      return fail(FOREBAY_INVALID_ARGUMENT, "24000",
                  "no results to fetch: the cursor's last statement was not a query, or failed");
    }
    return body();
  });
}

PyObject *fetch_up_to(Cursor *self, Py_ssize_t limit) {
  return fetching(self, [&]() -> PyObject * {
    Ref rows(PyList_New(0));
    while (rows && PyList_GET_SIZE(rows.get()) < limit) {
      const Ref row(next_row_or_dict(self));
      if (!row || PyList_Append(rows.get(), row.get()) != 0) {
        break;
      }
    }
    return PyErr_Occurred() == nullptr ? rows.release() : nullptr;
  });
}

bool read_size(PyObject *value, const char *name, Py_ssize_t least, Py_ssize_t &size) {
  const Py_ssize_t given = PyNumber_AsSsize_t(value, nullptr);
  if (given >= least) {
    size = given;
  } else if (PyErr_Occurred() == nullptr) {
    fail(FOREBAY_INVALID_ARGUMENT, "HY024", "%s must be %zd or more, not %R", name, least, value);
  }
  return given >= least;
}

} // namespace

PyObject *next(Cursor *self) {
  return fetching(self, [&] { return next_row_or_dict(self); });
}

PyObject *fetchone(Cursor *self, PyObject * /*unused*/) {
  PyObject *row = next(self);
  return row != nullptr ? row : none_if(PyErr_Occurred() == nullptr);
}

PyObject *fetchmany(Cursor *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  PyObject *size = Py_None;
  Py_ssize_t limit = self->arraysize;
  const bool valid = Arguments{values, count, keywords}.only("fetchmany", "size", size) &&
                     (size == Py_None || read_size(size, "size", 0, limit));
  return valid ? fetch_up_to(self, limit) : nullptr;
}

PyObject *fetchall(Cursor *self, PyObject * /*unused*/) {
  return fetch_up_to(self, PY_SSIZE_T_MAX);
}

PyObject *fetchval(Cursor *self, PyObject * /*unused*/) {
  const Ref row(fetching(self, [&] { return next_row(self); }));
  return row ? PySequence_GetItem(row.get(), 0) : none_if(PyErr_Occurred() == nullptr);
}

PyObject *nextset(Cursor *self, PyObject * /*unused*/) {
  return exclusively(self, [&] {
    PyObject *found = self->extras.next != nullptr ? Py_True : Py_False;
    return advance(self) ? Py_NewRef(found) : nullptr;
  });
}

PyObject *holds(Cursor *self, PyObject *rows) {
  const Py_ssize_t wanted = PyNumber_AsSsize_t(rows, nullptr);
  if (PyErr_Occurred() != nullptr) {
    return nullptr;
  }
  const forebay_result *block = self->block;
  // A fetch passes over results that have no rows.
  const bool moves_on = self->layout == nullptr && self->extras.next != nullptr;
  const bool held = !self->busy && !moves_on &&
                    (block == nullptr || block->more == 0 ||
                     std::cmp_less_equal(wanted, block->row_count - self->next_row));
  return Py_NewRef(held ? Py_True : Py_False);
}

PyObject *fetch_columns(Cursor *self, PyObject * /*unused*/) {
  return fetching(self, [&] {
    PyObject *columns =
        fetch_arrow(self->connection, -self->statement, self->block, self->next_row);
    if (columns != nullptr) {
      self->block->more = 0;
      self->next_row = self->block->row_count;
    }
    return columns;
  });
}

int set_arraysize(Cursor *self, PyObject *value, void * /*unused*/) {
  return read_size(value != nullptr ? value : Py_None, "arraysize", 1, self->arraysize) ? 0 : -1;
}

} // namespace forebay::python::cursors
