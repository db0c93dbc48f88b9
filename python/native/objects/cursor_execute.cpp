#include "objects/cursor_execute.h"

#include "objects/arguments.h"
#include "objects/chunk.h"
#include "objects/habits.h"
#include "objects/values.h"

namespace forebay::python::cursors {
namespace {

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

} // namespace

PyObject *execute(Cursor *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  return exclusively(self, [&]() -> PyObject * {
    Statement statement{.timeout_ms = self->connection->statement_timeout()};
    Parameters parameters;
    const bool valid =
        statement.read("execute", {values, count, keywords}) &&
        (count == 2 && is_parameter_sequence(values[1]) ? parameters.read_sequence(values[1])
                                                        : parameters.read(values + 1, count - 1));
    return valid && run(self, statement, parameters) ? Py_NewRef(self) : nullptr;
  });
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

} // namespace forebay::python::cursors
