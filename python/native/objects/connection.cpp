#include "objects/connection.h"

#include "gil.h"
#include "objects/arguments.h"
#include "objects/cursor.h"
#include "objects/errors.h"

namespace forebay::python {
namespace {

// Kinds for `run`, beside the hashes of statements.
constexpr Py_hash_t kCommit = 1;
constexpr Py_hash_t kRollback = 2;
constexpr Py_hash_t kGetAutocommit = 3;
constexpr Py_hash_t kSetAutocommit = 4;

PyTypeObject *connection_type = nullptr;

// A borrow that was taken back, or inherited over fork, has nothing left to end: that is no error.
void end_borrow(Connection *self, decltype(forebay_release) *end) {
  const forebay_conn handle = std::exchange(self->handle, 0);
  if (handle != 0 && (self->used || end == forebay_discard)) {
    without_gil([&] { return end(handle, nullptr); });
  } else if (handle != 0) {
    end(handle, nullptr);
  }
  Py_CLEAR(self->dropped);
  Py_CLEAR(self->pool);
}

void destroy(Connection *self) {
  PyObject_GC_UnTrack(self);
  if (self->used && Py_IsInitialized() == 0) {
    // The process is ending, which rolls back too, and waits for no frozen server.
    self->handle = 0;
  }
  end_borrow(self, forebay_release);
  free_object(as_object(self));
}

int traverse(Connection *self, visitproc visit, void *arg) {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(self->pool);
  return 0;
}

template <decltype(forebay_release) *End> PyObject *end(Connection *self, PyObject * /*unused*/) {
  end_borrow(self, End);
  Py_RETURN_NONE;
}

PyObject *cursor(Connection *self, PyObject * /*unused*/) { return make_cursor(self); }

PyObject *execute(Connection *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  const Ref cursor(make_cursor(self));
  return cursor ? execute_on(cursor.get(), values, count, keywords) : nullptr;
}

PyObject *commit(Connection *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  PyObject *timeout = nullptr;
  int64_t timeout_ms = FOREBAY_POOL_DEFAULT;
  return none_if(Arguments{values, count, keywords}.only("commit", "timeout", timeout) &&
                 read_timeout(timeout, timeout_ms) &&
                 self->run(kCommit, [&, handle = self->handle](forebay_error **error) {
                   return forebay_commit(handle, timeout_ms, error);
                 }));
}

PyObject *rollback(Connection *self, PyObject * /*unused*/) {
  return none_if(self->run(kRollback, [handle = self->handle](forebay_error **error) {
    return forebay_rollback(handle, error);
  }));
}

PyObject *cancel(Connection *self, PyObject * /*unused*/) {
  return none_if(self->check() && checked([&](forebay_error **error) {
                   return forebay_conn_cancel(self->handle, error);
                 }));
}

PyObject *enter(Connection *self, PyObject * /*unused*/) {
  return self->check() ? Py_NewRef(self) : nullptr;
}

PyObject *leave(Connection *self, PyObject *const *exception, Py_ssize_t count) {
  bool succeeded = true;
  if (self->handle != 0 && self->used && (count == 0 || exception[0] == Py_None)) {
    // One call for both, since each release of the GIL may cost a turn behind other threads.
    bool returned = false;
    succeeded = self->run(kCommit, [&, handle = self->handle](forebay_error **error) {
      const int32_t status = forebay_commit(handle, FOREBAY_POOL_DEFAULT, error);
      forebay_release(handle, nullptr);
      returned = true;
      return status;
    });
    if (returned) {
      self->handle = 0;
    }
  }
  end_borrow(self, forebay_release);
  return none_if(succeeded);
}

PyObject *get_id(Connection *self, void * /*unused*/) {
  uint64_t id = 0;
  const auto read = [&](forebay_error **error) {
    return forebay_conn_id(self->handle, &id, nullptr, error);
  };
  return self->check() && checked(read) ? PyLong_FromUnsignedLongLong(id) : nullptr;
}

bool is_closed(const Connection *self) {
  return self->handle == 0 || forebay_conn_check(self->handle, nullptr) != FOREBAY_OK;
}

PyObject *get_closed(Connection *self, void * /*unused*/) {
  return Py_NewRef(is_closed(self) ? Py_True : Py_False);
}

PyObject *get_autocommit(Connection *self, void * /*unused*/) {
  int32_t on = 0;
  const auto read = [&, handle = self->handle](forebay_error **error) {
    return forebay_conn_autocommit(handle, &on, error);
  };
  return self->run(kGetAutocommit, read) ? PyBool_FromLong(on) : nullptr;
}

int set_autocommit(Connection *self, PyObject *value, void * /*unused*/) {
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

PyObject *represent(Connection *self) {
  return PyUnicode_FromFormat("<forebay.Connection at %p, %s>", self,
                              is_closed(self) ? "returned" : "borrowed");
}

PyMethodDef methods[] = {
    {"cursor", method(cursor), METH_NOARGS, "cursor($self, /)\n--\n\nMakes a cursor."},
    {"execute", method(execute), kFastCall,
     "execute($self, sql, /, *parameters, timeout=None)\n--\n\n"
     "Runs a statement on a new cursor, and gives that cursor."},
    {"commit", method(commit), kFastCall,
     "commit($self, /, timeout=None)\n--\n\nCommits. If it returns, the work is committed."},
    {"rollback", method(rollback), METH_NOARGS, "rollback($self, /)\n--\n\nRolls back."},
    {"cancel", method(cancel), METH_NOARGS,
     "cancel($self, /)\n--\n\nStops the call that another thread is running, if any."},
    {"close", method(end<forebay_release>), METH_NOARGS,
     "close($self, /)\n--\n\nRolls back, and returns the connection to its pool."},
    {"discard", method(end<forebay_discard>), METH_NOARGS,
     "discard($self, /)\n--\n\nEnds the borrow, and closes the physical connection."},
    {"__enter__", method(enter), METH_NOARGS, "__enter__($self, /)\n--\n\n"},
    {"__exit__", method(leave), METH_FASTCALL,
     "__exit__($self, /, *exception)\n--\n\n"
     "Commits, or rolls back after an exception, and returns the connection."},
    {}};

PyGetSetDef properties[] = {
    {"id", get_with(get_id), nullptr, "The physical connection's number, unique in the process."},
    {"closed", get_with(get_closed), nullptr, "Whether the borrow has ended."},
    {"autocommit", get_with(get_autocommit), set_with(set_autocommit),
     "For this borrow only. Switching it on commits what is open."},
    {}};

PyType_Slot slots[] = {
    {Py_tp_doc, const_cast<char *>("A borrowed connection, from `Pool.acquire`.")},
    {Py_tp_dealloc, slot(destroy)},
    {Py_tp_traverse, slot(traverse)},
    {Py_tp_repr, slot(represent)},
    {Py_tp_methods, methods},
    {Py_tp_getset, properties},
    {}};

} // namespace

bool Connection::check() const {
  if (handle == 0) {
    fail(FOREBAY_STALE_HANDLE, "08003",
         "the connection is closed: it was returned to its pool; acquire another");
    return false;
  }
  return checked([&](forebay_error **error) { return forebay_conn_check(handle, error); });
}

bool Connection::run(Py_hash_t kind, LibraryCall call) {
  if (handle == 0) {
    return check();
  }
  used = true;
  ++calls;
  const bool succeeded = run_interruptibly(handle, kind, call);
  if (--calls == 0 && dropped != nullptr) {
    const Ref cursors(std::exchange(dropped, nullptr));
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(cursors.get()); ++i) {
      drop(PyLong_AsUnsignedLongLong(PyList_GET_ITEM(cursors.get(), i)));
    }
  }
  return succeeded;
}

void Connection::drop(forebay_cursor cursor) {
  if (handle == 0) {
    return;
  }
  if (calls == 0) {
    without_gil([cursor, conn = handle] { return forebay_cursor_close(conn, cursor, nullptr); });
    return;
  }
  // With no memory to note it, the cursor stays open until the connection is returned.
  const SavedException saved;
  Ref fresh(PyList_New(0));
  const Ref number(fresh ? PyLong_FromUnsignedLongLong(cursor) : nullptr);
  if (number) {
    dropped = dropped != nullptr ? dropped : fresh.release();
    PyList_Append(dropped, number.get());
  }
}

bool add_connection_type(PyObject *module) {
  connection_type =
      add_type(module, {"forebay.Connection", sizeof(Connection), 0, kBorrowedType, slots});
  return connection_type != nullptr;
}

PyObject *make_connection(PyObject *pool, forebay_conn handle) {
  Connection *self = PyObject_GC_New(Connection, connection_type);
  if (self == nullptr) {
    forebay_release(handle, nullptr);
    return nullptr;
  }
  *self = {.base = self->base, .handle = handle, .pool = Py_NewRef(pool)};
  PyObject_GC_Track(self);
  return as_object(self);
}

} // namespace forebay::python
