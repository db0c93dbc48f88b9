#include "objects/connection.h"

#include "objects/arguments.h"
#include "objects/cursor.h"
#include "objects/errors.h"
#include "objects/habits.h"
#include "objects/values.h"

namespace forebay::python {
namespace {

PyTypeObject *connection_type = nullptr;

PyObject *cursor(Borrow *self, PyObject * /*unused*/) { return make_cursor(self); }

PyObject *execute(Borrow *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  const Ref cursor(make_cursor(self));
  return cursor ? execute_on(cursor.get(), values, count, keywords) : nullptr;
}

PyObject *commit(Borrow *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  PyObject *timeout = nullptr;
  int64_t timeout_ms = FOREBAY_POOL_DEFAULT;
  return none_if(Arguments{values, count, keywords}.only("commit", "timeout", timeout) &&
                 read_timeout(timeout, timeout_ms) &&
                 self->run(kCommit, [&, handle = self->handle](forebay_error **error) {
                   return forebay_commit(handle, timeout_ms, error);
                 }));
}

PyObject *rollback(Borrow *self, PyObject * /*unused*/) {
  return none_if(self->run(kRollback, [handle = self->handle](forebay_error **error) {
    return forebay_rollback(handle, error);
  }));
}

PyObject *cancel(Borrow *self, PyObject * /*unused*/) {
  return none_if(self->check() && checked([&](forebay_error **error) {
                   return forebay_conn_cancel(self->handle, error);
                 }));
}

PyObject *enter(Borrow *self, PyObject * /*unused*/) {
  return self->check() && self->enter_block() ? Py_NewRef(self) : nullptr;
}

// What ended the block matters more than a rollback that failed, which leaves nothing open either.
bool roll_back_quietly(Borrow *self) {
  return self->handle == 0 || self->run(kRollback, [handle = self->handle](forebay_error **) {
    forebay_rollback(handle, nullptr);
    return FOREBAY_OK;
  });
}

PyObject *leave(Borrow *self, PyObject *const *exception, Py_ssize_t count) {
  if (self->transaction != 0) {
    if (self->pool != nullptr) {
      self->end();
    }
    return none_if(self->leave_block(failed(exception, count)));
  }
  if (self->pool == nullptr) {
    return none_if(failed(exception, count) ? roll_back_quietly(self) : commit_as_pyodbc(self));
  }
  if (self->handle == 0 || !self->used || failed(exception, count)) {
    self->end();
    Py_RETURN_NONE;
  }
  if (self->end_at_once()) {
    Py_RETURN_NONE;
  }
  // One call for both, since each release of the GIL may cost a turn behind other threads.
  return none_if(self->run_and_end(kCommit, [handle = self->handle](forebay_error **error) {
    const int32_t status = forebay_commit(handle, FOREBAY_POOL_DEFAULT, error);
    forebay_release(handle, nullptr);
    return status;
  }));
}

PyObject *close_at_once(Borrow *self, PyObject * /*unused*/) {
  return PyBool_FromLong(self->end_at_once() ? 1 : 0);
}

PyObject *get_autocommit(Borrow *self, void * /*unused*/) {
  int32_t on = 0;
  const auto read = [&, handle = self->handle](forebay_error **error) {
    return forebay_conn_autocommit(handle, &on, error);
  };
  return self->run(kGetAutocommit, read) ? PyBool_FromLong(on) : nullptr;
}

int set_autocommit(Borrow *self, PyObject *value, void * /*unused*/) {
  if (value == nullptr || !PyLong_Check(value)) {
    PyErr_SetString(PyExc_TypeError, "autocommit must be True or False");
    return -1;
  }
  const int on = PyObject_IsTrue(value);
  const auto write = [&, handle = self->handle](forebay_error **error) {
    return forebay_conn_set_autocommit(handle, on, error);
  };
  return on >= 0 && self->run(kSetAutocommit, write) ? 0 : -1;
}

PyObject *getinfo(Borrow *self, PyObject *arguments) {
  int type = 0;
  forebay_result *result = nullptr;
  const bool answered = PyArg_ParseTuple(arguments, "i:getinfo", &type) != 0 &&
                        self->run(kInfo, [&, handle = self->handle](forebay_error **error) {
                          return forebay_conn_info(handle, type, &result, error);
                        });
  PyObject *value = answered ? to_python(result->values[0], result->columns[0]) : nullptr;
  forebay_result_free(result);
  return value;
}

PyObject *set_attr(Borrow *self, PyObject *arguments) {
  int name = 0;
  PyObject *given = nullptr;
  Parameters parameters;
  if (PyArg_ParseTuple(arguments, "iO:set_attr", &name, &given) == 0 ||
      !parameters.read(&given, 1)) {
    return nullptr;
  }
  forebay_value value = *parameters.data();
  value.type = value.type == FOREBAY_BOOLEAN ? FOREBAY_INTEGER : value.type;
  return none_if(self->run(kSetAttribute, [&, handle = self->handle](forebay_error **error) {
    return forebay_conn_set_attribute(handle, name, &value, error);
  }));
}

PyObject *get_timeout(Borrow *self, void * /*unused*/) {
  if (self->timeout_ms == FOREBAY_FOREVER) {
    return PyLong_FromLong(-1);
  }
  return self->timeout_ms % 1000 == 0
             ? PyLong_FromLongLong(self->timeout_ms / 1000)
             : PyFloat_FromDouble(static_cast<double>(self->timeout_ms) / 1000);
}

int set_timeout(Borrow *self, PyObject *value, void * /*unused*/) {
  int64_t timeout_ms = 0;
  if (!self->check() || !read_timeout(value, timeout_ms)) {
    return -1;
  }
  self->timeout_ms = timeout_ms;
  return 0;
}

// Made at first use.
template <PyObject *Borrow::*Member> PyObject *get_dict(Borrow *self, void * /*unused*/) {
  if (!self->check()) {
    return nullptr;
  }
  if (self->*Member == nullptr) {
    self->*Member = PyDict_New();
  }
  return Py_XNewRef(self->*Member);
}

} // namespace

bool add_connection_type(PyObject *module) {
  connection_type = add_borrow_type(
      module, "forebay.Connection", "A borrowed connection, from `Pool.acquire` or `connect`.",
      {{"cursor", method(cursor), METH_NOARGS, "cursor($self, /)\n--\n\nMakes a cursor."},
       {"execute", method(execute), kFastCall,
        "execute($self, sql, /, *parameters, timeout=None)\n--\n\n"
        "Runs a statement on a new cursor, and gives that cursor."},
       {"commit", method(commit), kFastCall,
        "commit($self, /, timeout=None)\n--\n\nCommits. If it returns, the work is committed."},
       {"rollback", method(rollback), METH_NOARGS, "rollback($self, /)\n--\n\nRolls back."},
       {"cancel", method(cancel), METH_NOARGS,
        "cancel($self, /)\n--\n\nStops the call that another thread is running, if any."},
       {"getinfo", method(getinfo), METH_VARARGS,
        "getinfo($self, infotype, /)\n--\n\nA fact about the driver or database, by SQLGetInfo."},
       {"set_attr", method(set_attr), METH_VARARGS,
        "set_attr($self, attr_id, value, /)\n--\n\nSets an ODBC attribute, for this borrow only."},
       {"_close_at_once", method(close_at_once), METH_NOARGS, "_close_at_once($self, /)\n--\n\n"},
       {"__enter__", method(enter), METH_NOARGS, "__enter__($self, /)\n--\n\n"},
       {"__exit__", method(leave), METH_FASTCALL,
        "__exit__($self, /, *exception)\n--\n\n"
        "Commits, or rolls back after an exception. A connection from `acquire` is then "
        "returned."}},
      {{"autocommit", get_with(get_autocommit), set_with(set_autocommit),
        "For this borrow only. Switching it on commits what is open."},
       {"timeout", get_with(get_timeout), set_with(set_timeout),
        "Seconds for each statement of this borrow. 0 means the pool's `query_timeout`."},
       {"_converters", get_with(get_dict<&Borrow::converters>)},
       {"_notes", get_with(get_dict<&Borrow::notes>)}});
  return connection_type != nullptr &&
         adopt_members(connection_type, "forebay._connection", "ConnectionMembers");
}

Borrow *make_connection(PyObject *pool, forebay_conn handle) {
  return make_borrow(connection_type, pool, handle);
}

bool commit_as_pyodbc(Borrow *connection) {
  return connection->handle == 0 || connection->transaction != 0 ||
         connection->run(kCommit, [handle = connection->handle](forebay_error **error) {
           int32_t autocommit = 0;
           const int32_t status = forebay_conn_autocommit(handle, &autocommit, error);
           return status != FOREBAY_OK || autocommit != 0
                      ? status
                      : forebay_commit(handle, FOREBAY_POOL_DEFAULT, error);
         });
}

} // namespace forebay::python
