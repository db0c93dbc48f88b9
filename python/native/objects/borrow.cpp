#include "objects/borrow.h"

#include "gil.h"
#include "objects/arguments.h"
#include "objects/errors.h"
#include "objects/labels.h"

#include <structmember.h>

#include <algorithm>
#include <array>

namespace forebay::python {
namespace {

// Each release of the GIL may cost a turn behind other threads.
bool release_at_once(Borrow &borrow) {
  if (borrow.handle == 0 || borrow.calls != 0 || borrow.unpooled ||
      forebay_try_release(borrow.handle, nullptr) != FOREBAY_OK) {
    return false;
  }
  borrow.handle = 0;
  return true;
}

void destroy(Borrow *self) {
  PyObject_GC_UnTrack(self);
  if (self->used && Py_IsInitialized() == 0) {
    // The process is ending, which rolls back too, and waits for no frozen server.
    self->handle = 0;
  }
  if (self->block != 0) {
    self->leave_block(true);
  }
  self->end();
  free_object(as_object(self));
}

int traverse(Borrow *self, visitproc visit, void *arg) {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(self->pool);
  Py_VISIT(self->converters);
  Py_VISIT(self->notes);
  return 0;
}

PyObject *close(Borrow *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  PyObject *mapping = nullptr;
  if ((count != 0 || keywords != nullptr) &&
      !Arguments{values, count, keywords}.only("close", "labels", mapping)) {
    return nullptr;
  }
  Labels labels;
  const bool valid = labels.read(mapping, Labels::Use::change);
  if (!valid || !is_given(mapping)) {
    self->end();
    return none_if(valid);
  }
  return none_if(self->run_and_end(kSetLabels, [&, handle = self->handle](forebay_error **error) {
    return forebay_release_labelled(handle, labels.data(), labels.size(), error);
  }));
}

PyObject *discard(Borrow *self, PyObject * /*unused*/) {
  self->end(forebay_discard);
  Py_RETURN_NONE;
}

PyObject *set_labels(Borrow *self, PyObject *mapping) {
  Labels labels;
  return none_if(labels.read(mapping, Labels::Use::change) &&
                 self->run(kSetLabels, [&, handle = self->handle](forebay_error **error) {
                   return forebay_conn_set_labels(handle, labels.data(), labels.size(), error);
                 }));
}

template <decltype(forebay_conn_labels) *List>
PyObject *get_labels(Borrow *self, void * /*unused*/) {
  forebay_label_list *list = nullptr;
  const bool listed = self->run(kGetLabels, [&, handle = self->handle](forebay_error **error) {
    return List(handle, &list, error);
  });
  PyObject *labels = listed ? dict_of(list->labels, list->count) : nullptr;
  forebay_label_list_free(list);
  return labels;
}

PyObject *get_id(Borrow *self, void * /*unused*/) {
  uint64_t id = 0;
  const auto read = [&](forebay_error **error) {
    return forebay_conn_id(self->handle, &id, nullptr, error);
  };
  return self->check() && checked(read) ? PyLong_FromUnsignedLongLong(id) : nullptr;
}

PyObject *get_node(Borrow *self, void * /*unused*/) {
  std::array<char, 262> address{};
  const auto read = [&](forebay_error **error) {
    return forebay_conn_node(self->handle, address.data(), address.size(), error);
  };
  if (!self->check() || !checked(read)) {
    return nullptr;
  }
  return address[0] == '\0' ? Py_NewRef(Py_None) : readable(address.data());
}

bool is_closed(const Borrow *self) {
  return self->handle == 0 || forebay_conn_check(self->handle, nullptr) != FOREBAY_OK;
}

PyObject *get_closed(Borrow *self, void * /*unused*/) {
  return Py_NewRef(is_closed(self) ? Py_True : Py_False);
}

PyObject *represent(Borrow *self) {
  return PyUnicode_FromFormat("<%s at %p, %s>", Py_TYPE(self)->tp_name, self,
                              is_closed(self) ? "returned" : "borrowed");
}

PyMemberDef members[] = {
    {"_halted", T_BOOL, offsetof(Borrow, halted), 0, nullptr},
    {"_handle", T_ULONGLONG, offsetof(Borrow, handle), READONLY, nullptr},
    {"_transaction", T_ULONGLONG, offsetof(Borrow, transaction), READONLY, nullptr},
    {}};

// A table for a type, which keeps it for good.
template <typename Entry>
Entry *joined(std::initializer_list<Entry> own, std::initializer_list<Entry> shared) {
  auto *table = new Entry[own.size() + shared.size() + 1]{};
  std::copy(shared.begin(), shared.end(), std::copy(own.begin(), own.end(), table));
  return table;
}

} // namespace

bool Borrow::check() const {
  if (handle == 0) {
    fail(FOREBAY_STALE_HANDLE, "08003",
         "the connection is closed: it was returned to its pool; acquire another");
    return false;
  }
  return checked([&](forebay_error **error) { return forebay_conn_check(handle, error); });
}

bool Borrow::run(Py_hash_t kind, LibraryCall call) {
  if (handle == 0) {
    return check();
  }
  if (halted) {
    fail(FOREBAY_CANCELLED, "HY008", "the call was cancelled");
    return false;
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

void Borrow::drop(forebay_cursor cursor) {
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

bool Borrow::run_and_end(Py_hash_t kind, LibraryCall call) {
  bool returned = false;
  const bool succeeded = run(kind, [&](forebay_error **error) {
    returned = true;
    return call(error);
  });
  if (returned) {
    handle = 0;
  }
  end();
  return succeeded;
}

bool Borrow::enter_block() {
  return transaction == 0 || block != 0 || checked([&](forebay_error **error) {
           return forebay_txn_begin(transaction, FOREBAY_TXN_MANDATORY, 0, &block, error);
         });
}

bool Borrow::leave_block(bool has_failed) {
  const forebay_txn scope = std::exchange(block, 0);
  if (!has_failed) {
    return checked([&](forebay_error **error) { return forebay_txn_commit(scope, error); });
  }
  scope != 0 ? forebay_txn_rollback(scope, nullptr)
             : forebay_txn_set_rollback_only(transaction, nullptr);
  return true;
}

bool Borrow::end_at_once() {
  if (!release_at_once(*this)) {
    return false;
  }
  end();
  return true;
}

// A borrow that was taken back, or inherited over fork, has nothing left to end: that is no error.
void Borrow::end(decltype(forebay_release) *how) {
  if (used && how == forebay_release) {
    release_at_once(*this);
  }
  const forebay_conn conn = std::exchange(handle, 0);
  how = unpooled ? forebay_discard : how;
  if (conn != 0 && transaction == 0 && (used || how == forebay_discard)) {
    without_gil([&] { return how(conn, nullptr); });
  } else if (conn != 0) {
    how(conn, nullptr);
  }
  Py_CLEAR(dropped);
  Py_CLEAR(converters);
  Py_CLEAR(notes);
  Py_CLEAR(pool);
}

PyTypeObject *add_borrow_type(PyObject *module, const char *name, const char *doc,
                              std::initializer_list<PyMethodDef> methods,
                              std::initializer_list<PyGetSetDef> properties) {
  PyMethodDef *all_methods = joined<PyMethodDef>(
      methods,
      {{"close", method(close), kFastCall,
        "close($self, /, labels=None)\n--\n\n"
        "Rolls back, sets any labels, and returns it to its pool."},
       {"discard", method(discard), METH_NOARGS,
        "discard($self, /)\n--\n\nEnds the borrow, and has the pool destroy what was borrowed."},
       {"set_labels", method(set_labels), METH_O,
        "set_labels($self, labels, /)\n--\n\nAdds to the labels. A value of None removes one."}});
  PyGetSetDef *all_properties = joined<PyGetSetDef>(
      properties,
      {{"id", get_with(get_id), nullptr, "The number of what is borrowed, unique in the process."},
       {"node", get_with(get_node), nullptr,
        "Its node, as `host:port`; None if the pool has none."},
       {"closed", get_with(get_closed), nullptr, "Whether the borrow has ended."},
       {"labels", get_with(get_labels<forebay_conn_labels>), nullptr, "A copy of its labels."},
       {"unmatched_labels", get_with(get_labels<forebay_conn_unmatched_labels>), nullptr,
        "The labels that were asked for, and that it lacks."}});
  std::array<PyType_Slot, 8> slots{{{Py_tp_doc, const_cast<char *>(doc)},
                                    {Py_tp_dealloc, slot(destroy)},
                                    {Py_tp_traverse, slot(traverse)},
                                    {Py_tp_repr, slot(represent)},
                                    {Py_tp_methods, all_methods},
                                    {Py_tp_members, members},
                                    {Py_tp_getset, all_properties}}};
  return add_type(module, {name, sizeof(Borrow), 0, kBorrowedType, slots.data()});
}

Borrow *make_borrow(PyTypeObject *type, PyObject *pool, forebay_conn handle) {
  auto *self = new_object<Borrow>(type);
  if (self == nullptr) {
    forebay_release(handle, nullptr);
    return nullptr;
  }
  self->handle = handle;
  self->pool = Py_XNewRef(pool);
  return self;
}

} // namespace forebay::python
