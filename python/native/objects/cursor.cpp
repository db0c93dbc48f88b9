#include "objects/cursor.h"

#include "objects/arguments.h"
#include "objects/arrow.h"
#include "objects/chunk.h"
#include "objects/connection.h"
#include "objects/errors.h"
#include "objects/habits.h"
#include "objects/result_extras.h"
#include "objects/row.h"
#include "objects/values.h"

namespace forebay::python {
namespace {

struct Cursor {
  PyObject base;
  Borrow *connection;
  forebay_result *block; // the last one stays, for its columns
  size_t next_row;       // in `block`
  PyObject *layout;      // null unless the last statement gave rows
  ResultExtras extras;
  Py_hash_t statement;
  int64_t rowcount;
  Py_ssize_t arraysize;
  bool fast_executemany; // this and `noscan` are only kept
  bool noscan;
  bool rows_as_dicts;
  bool closed;
  bool cancelled; // for `executemany`, which may be between two calls of the library
  bool busy;      // a method is running, and it alone may touch the rows
};

PyTypeObject *cursor_type = nullptr;

void drop_block(Cursor *self) {
  if (forebay_result *block = std::exchange(self->block, nullptr)) {
    const forebay_cursor more = block->more;
    forebay_result_free(block);
    if (more != 0) {
      self->connection->drop(more);
    }
  }
}

void drop_result(Cursor *self) {
  Py_CLEAR(self->layout);
  self->extras.clear();
  drop_block(self);
}

// Makes the result that starts with `block` the current one.
bool start_result(Cursor *self, bool lowercase = false) {
  forebay_result &first = *self->block;
  self->next_row = 0;
  self->rowcount = first.affected >= 0 ? first.affected : first.total_rows;
  if (!self->extras.take_from(first)) {
    return false;
  }
  if (first.column_count == 0) {
    drop_block(self);
    return true;
  }
  self->layout = self->extras.tailor(first, *self->connection, lowercase);
  return self->layout != nullptr;
}

// Moves to the text's next result, or past its last.
bool advance(Cursor *self) {
  forebay_result *next = std::exchange(self->extras.next, nullptr);
  drop_result(self);
  self->block = next;
  return next == nullptr || start_result(self);
}

bool check(const Cursor *self) {
  if (self->closed) {
    fail(FOREBAY_STALE_HANDLE, "24000", "the cursor is closed");
    return false;
  }
  return self->connection->check();
}

// Runs `body` with the cursor to itself: the GIL is not enough, as it is let go on the way. After a
// failure the result is gone, so that no later fetch can pass off a part of it as the whole.
template <typename Body> PyObject *exclusively(Cursor *self, Body body) {
  if (!check(self)) {
    return nullptr;
  }
  if (self->busy) {
    return fail(FOREBAY_INVALID_ARGUMENT, "HY010",
                "the cursor is in the middle of another call; give each thread its own");
  }
  self->busy = true;
  PyObject *outcome = body();
  if (self->closed || (outcome == nullptr && PyErr_Occurred() != nullptr)) {
    drop_result(self);
  }
  self->busy = false;
  return outcome;
}

struct Statement {
  const char *sql = nullptr;
  Py_ssize_t size = 0;
  Py_hash_t hash = 0;
  int64_t timeout_ms = FOREBAY_POOL_DEFAULT;

  bool read(const char *function, const Arguments &arguments) {
    if (arguments.count == 0 || !PyUnicode_Check(arguments.values[0])) {
      PyErr_Format(PyExc_TypeError, "%s() takes the SQL first, as a str", function);
      return false;
    }
    sql = PyUnicode_AsUTF8AndSize(arguments.values[0], &size);
    if (sql == nullptr) {
      if (PyErr_ExceptionMatches(PyExc_UnicodeError) != 0) {
        fail(FOREBAY_INVALID_ARGUMENT, "42000", "the SQL holds a lone surrogate");
      }
      return false;
    }
    hash = PyUnicode_Type.tp_hash(arguments.values[0]);
    PyObject *timeout = nullptr;
    return arguments.keyword(function, "timeout", timeout) && read_timeout(timeout, timeout_ms);
  }
};

bool run(Cursor *self, const Statement &statement, const Parameters &parameters) {
  drop_result(self);
  self->rowcount = -1;
  self->statement = statement.hash;
  forebay_result *first = nullptr;
  const bool succeeded = self->connection->run(
      statement.hash, [&, conn = self->connection->handle](forebay_error **error) {
        return forebay_execute(conn, statement.sql, static_cast<size_t>(statement.size),
                               parameters.data(), parameters.size(), statement.timeout_ms, &first,
                               error);
      });
  self->block = first;
  return succeeded && start_result(self);
}

bool run_chunk(Cursor *self, const Statement &statement, Chunk &chunk, forebay_progress &progress) {
  if (chunk.rows() == 0) {
    return true;
  }
  const forebay_value *values = chunk.seal();
  const auto send = [&, conn = self->connection->handle](forebay_error **error) {
    return forebay_execute_many(conn, statement.sql, static_cast<size_t>(statement.size), values,
                                chunk.rows(), chunk.width(), statement.timeout_ms, &progress,
                                error);
  };
  if (self->cancelled) {
    fail(FOREBAY_CANCELLED, "HY008", "the call was cancelled");
    name_row(progress.rows + 1);
  }
  const Py_hash_t kind = statement.hash ^ static_cast<Py_hash_t>(chunk.rows());
  const bool succeeded = !self->cancelled && check(self) && self->connection->run(kind, send);
  self->rowcount = progress.affected;
  chunk.clear();
  return succeeded;
}

bool read_row(PyObject *row, Parameters &parameters) {
  if (is_parameter_sequence(row)) {
    return parameters.read_sequence(row);
  }
  fail(FOREBAY_INVALID_ARGUMENT, "HY105",
       "executemany() takes a sequence of parameters for each run, not a %s",
       Py_TYPE(row)->tp_name);
  return false;
}

bool run_each(Cursor *self, const Statement &statement, PyObject *rows) {
  const Ref iterator(PyObject_GetIter(rows));
  if (!iterator) {
    return false;
  }
  drop_result(self);
  self->rowcount = 0;
  self->cancelled = false;
  forebay_progress progress{.struct_size = sizeof progress};
  Chunk chunk;
  while (const Ref row{PyIter_Next(iterator.get())}) {
    Parameters parameters;
    if (!read_row(row.get(), parameters)) {
      name_row(progress.rows + static_cast<int64_t>(chunk.rows()) + 1);
      break;
    }
    if ((chunk.is_full_for(parameters) && !run_chunk(self, statement, chunk, progress)) ||
        !chunk.add(parameters) || self->cancelled) {
      break;
    }
  }
  // The rows ahead of a failure still run, and a failure among them would have come first.
  const Ref failure(PyErr_Occurred() != nullptr ? take_exception() : nullptr);
  if (run_chunk(self, statement, chunk, progress) && failure) {
    PyErr_Restore(Py_NewRef(Py_TYPE(failure.get())), Py_NewRef(failure.get()),
                  PyException_GetTraceback(failure.get()));
  }
  return PyErr_Occurred() == nullptr;
}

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

PyObject *executemany(Cursor *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  if (count != 2) {
    return PyErr_Format(PyExc_TypeError, "executemany() takes the SQL and an iterable of rows");
  }
  return exclusively(self, [&] {
    Statement statement{.timeout_ms = self->connection->statement_timeout()};
    return none_if(statement.read("executemany", {values, count, keywords}) &&
                   run_each(self, statement, values[1]));
  });
}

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

// Takes the function's number, and then its arguments.
PyObject *catalog(Cursor *self, PyObject *const *values, Py_ssize_t count) {
  return exclusively(self, [&]() -> PyObject * {
    Parameters given;
    if (count == 0 || !given.read(values, count)) {
      return count == 0 ? PyErr_Format(PyExc_TypeError, "no catalog function was named") : nullptr;
    }
    drop_result(self);
    Borrow &connection = *self->connection;
    const auto ask = [&, conn = connection.handle,
                      timeout_ms = connection.statement_timeout()](forebay_error **error) {
      return forebay_catalog(conn, static_cast<int32_t>(given.data()->integer), given.data() + 1,
                             given.size() - 1, timeout_ms, &self->block, error);
    };
    return connection.run(kCatalog, ask) && start_result(self, true) ? Py_NewRef(self) : nullptr;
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

PyObject *cancel(Cursor *self, PyObject * /*unused*/) {
  self->cancelled = true;
  const auto stop = [&](forebay_error **error) {
    return forebay_conn_cancel(self->connection->handle, error);
  };
  return none_if(check(self) && (!self->busy || checked(stop)));
}

PyObject *close(Cursor *self, PyObject * /*unused*/) {
  self->closed = true;
  if (!self->busy) {
    drop_result(self);
  }
  Py_RETURN_NONE;
}

PyObject *ignore_sizes(Cursor *self, PyObject * /*unused*/) { return none_if(check(self)); }

PyObject *enter(Cursor *self, PyObject * /*unused*/) {
  return check(self) ? Py_NewRef(self) : nullptr;
}

PyObject *leave(Cursor *self, PyObject *const *exception, Py_ssize_t count) {
  if (self->connection->pool != nullptr || self->connection->handle == 0) {
    return close(self, nullptr);
  }
  return none_if(failed(exception, count) || commit_as_pyodbc(self->connection));
}

void destroy(Cursor *self) {
  PyObject_GC_UnTrack(self);
  drop_result(self);
  Py_DECREF(self->connection);
  free_object(as_object(self));
}

int traverse(Cursor *self, visitproc visit, void *arg) {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(self->connection);
  Py_VISIT(self->extras.messages);
  Py_VISIT(self->extras.converters);
  return 0;
}

PyObject *get_connection(Cursor *self, void * /*unused*/) { return Py_NewRef(self->connection); }

PyObject *get_description(Cursor *self, void * /*unused*/) {
  return Py_NewRef(self->layout == nullptr ? Py_None : description_of(self->layout));
}

PyObject *get_rowcount(Cursor *self, void * /*unused*/) {
  return PyLong_FromLongLong(self->rowcount);
}

PyObject *get_arraysize(Cursor *self, void * /*unused*/) {
  return PyLong_FromSsize_t(self->arraysize);
}

int set_arraysize(Cursor *self, PyObject *value, void * /*unused*/) {
  return read_size(value != nullptr ? value : Py_None, "arraysize", 1, self->arraysize) ? 0 : -1;
}

PyObject *get_messages(Cursor *self, void * /*unused*/) {
  return self->extras.messages != nullptr ? Py_NewRef(self->extras.messages) : PyList_New(0);
}

template <bool Cursor::*Flag> PyGetSetDef flag(const char *name, const char *doc) {
  const auto get = +[](Cursor *self, void *) { return PyBool_FromLong(self->*Flag); };
  const auto set = +[](Cursor *self, PyObject *value, void *) {
    const int on = value != nullptr ? PyObject_IsTrue(value) : 0;
    self->*Flag = on > 0;
    return on < 0 ? -1 : 0;
  };
  return {name, get_with(get), set_with(set), doc};
}

PyMethodDef methods[] = {
    {"execute", method(execute_on), kFastCall,
     "execute($self, sql, /, *parameters, timeout=None)\n--\n\n"
     "Runs a statement, and gives this cursor. Parameters come loose, or as one sequence."},
    {"executemany", method(executemany), kFastCall,
     "executemany($self, sql, rows, /, *, timeout=None)\n--\n\n"
     "Runs a statement once for each sequence of parameters."},
    {"fetchone", method(fetchone), METH_NOARGS, "fetchone($self, /)\n--\n\nThe next row, or None."},
    {"fetchmany", method(fetchmany), kFastCall,
     "fetchmany($self, /, size=None)\n--\n\nUp to `size` rows; by default, `arraysize`."},
    {"fetchall", method(fetchall), METH_NOARGS, "fetchall($self, /)\n--\n\nThe remaining rows."},
    {"fetchval", method(fetchval), METH_NOARGS,
     "fetchval($self, /)\n--\n\nThe first value of the next row, or None."},
    {"nextset", method(nextset), METH_NOARGS,
     "nextset($self, /)\n--\n\nMoves to the next result, and tells whether there is one."},
    {"_catalog", method(catalog), METH_FASTCALL, nullptr},
    {"_holds", method(holds), METH_O,
     "_holds($self, rows, /)\n--\n\nWhether it can fetch that many with no call of the library."},
    {"fetch_arrow", method(fetch_columns), METH_NOARGS,
     "fetch_arrow($self, /)\n--\n\nThe remaining rows, as Arrow columns."},
    {"cancel", method(cancel), METH_NOARGS,
     "cancel($self, /)\n--\n\nStops the call that another thread is running on this cursor."},
    {"close", method(close), METH_NOARGS, "close($self, /)\n--\n\nDrops the rows not yet fetched."},
    {"setinputsizes", method(ignore_sizes), METH_O,
     "setinputsizes($self, sizes, /)\n--\n\nDoes nothing: each value has its own size."},
    {"setoutputsize", method(ignore_sizes), METH_VARARGS,
     "setoutputsize($self, size, column=None, /)\n--\n\nDoes nothing: values are never cut."},
    {"__enter__", method(enter), METH_NOARGS, "__enter__($self, /)\n--\n\n"},
    {"__exit__", method(leave), METH_FASTCALL,
     "__exit__($self, /, *exception)\n--\n\nCloses the cursor; or, for a connection from "
     "`connect`, commits."},
    {}};

PyGetSetDef properties[] = {
    {"connection", get_with(get_connection), nullptr, "The connection that made this cursor."},
    {"description", get_with(get_description), nullptr, "The result's columns, or None."},
    {"rowcount", get_with(get_rowcount), nullptr,
     "Rows that the statement changed or gave, or -1."},
    {"messages", get_with(get_messages), nullptr, "The notices that came with the result."},
    flag<&Cursor::fast_executemany>("fast_executemany", "Has no effect."),
    flag<&Cursor::noscan>("noscan", "Has no effect."),
    flag<&Cursor::rows_as_dicts>("rows_as_dicts", "Whether each row comes as a dict."),
    {"arraysize", get_with(get_arraysize), set_with(set_arraysize), "The default of `fetchmany`."},
    {}};

PyType_Slot slots[] = {{Py_tp_doc, const_cast<char *>("A PEP 249 cursor.")},
                       {Py_tp_dealloc, slot(destroy)},
                       {Py_tp_traverse, slot(traverse)},
                       {Py_tp_iter, slot(PyObject_SelfIter)},
                       {Py_tp_iternext, slot(next)},
                       {Py_tp_methods, methods},
                       {Py_tp_getset, properties},
                       {}};

} // namespace

bool add_cursor_type(PyObject *module) {
  cursor_type = add_type(module, {"forebay.Cursor", sizeof(Cursor), 0, kBorrowedType, slots});
  return cursor_type != nullptr && adopt_members(cursor_type, "forebay._cursor", "CursorMembers");
}

PyObject *make_cursor(Borrow *connection) {
  Cursor *self = connection->check() ? PyObject_GC_New(Cursor, cursor_type) : nullptr;
  if (self != nullptr) {
    Py_INCREF(connection);
    *self = {.base = self->base, .connection = connection, .rowcount = -1, .arraysize = 1};
    PyObject_GC_Track(self);
  }
  return as_object(self);
}

PyObject *execute_on(PyObject *cursor, PyObject *const *values, Py_ssize_t count,
                     PyObject *keywords) {
  auto *self = reinterpret_cast<Cursor *>(cursor);
  return exclusively(self, [&]() -> PyObject * {
    Statement statement{.timeout_ms = self->connection->statement_timeout()};
    Parameters parameters;
    const bool valid =
        statement.read("execute", {values, count, keywords}) &&
        (count == 2 && is_parameter_sequence(values[1]) ? parameters.read_sequence(values[1])
                                                        : parameters.read(values + 1, count - 1));
    return valid && run(self, statement, parameters) ? Py_NewRef(cursor) : nullptr;
  });
}

} // namespace forebay::python
