#include "objects/transaction.h"

#include "gil.h"
#include "objects/arguments.h"
#include "objects/connection.h"
#include "objects/errors.h"

#include <algorithm>
#include <array>

namespace forebay::python {
namespace {

// In the order of forebay.h.
constexpr std::array kPropagations{"required",      "requires_new", "supports",
                                   "not_supported", "mandatory",    "never"};

// The GIL guards every field.
struct Scope {
  PyObject base;
  int32_t propagation;
  int64_t timeout_ms;
  bool entered;
  bool gives_up;           // its own code has asked for the rollback, which is then no error
  forebay_txn handle;      // 0 unless it is open, with a transaction
  forebay_txn transaction; // the scope that began that, which may outlast this one
  Scope *outer;            // while it is the variable's value, or leads to it
};

PyTypeObject *scope_type = nullptr;

// A new reference, or null.
Scope *innermost() {
  PyObject *value = nullptr;
  if (scope_variable != nullptr) {
    PyContextVar_Get(scope_variable, nullptr, &value);
  }
  if (value != nullptr && !Py_IS_TYPE(value, scope_type)) {
    Py_CLEAR(value);
  }
  return reinterpret_cast<Scope *>(value);
}

bool make_innermost(Scope *scope) {
  if (scope_variable == nullptr) {
    scope_variable = PyContextVar_New("forebay.transaction", nullptr);
  }
  return scope_variable != nullptr &&
         Ref(PyContextVar_Set(scope_variable, scope != nullptr ? as_object(scope) : Py_None));
}

PyObject *make_scope(int32_t propagation, int64_t timeout_ms) {
  Scope *self = PyObject_New(Scope, scope_type);
  if (self != nullptr) {
    *self = {.base = self->base, .propagation = propagation, .timeout_ms = timeout_ms};
  }
  return as_object(self);
}

void destroy(Scope *self) {
  if (self->handle != 0 && Py_IsInitialized() != 0) {
    without_gil([&] { return forebay_txn_rollback(self->handle, nullptr); });
  }
  Py_XDECREF(self->outer);
  free_object(as_object(self));
}

PyObject *enter(Scope *self, PyObject * /*unused*/) {
  if (self->entered) {
    return fail(FOREBAY_INVALID_ARGUMENT, "25000",
                "a scope is entered only once; call forebay.transaction() for each block");
  }
  Scope *outer = innermost();
  Ref owned(as_object(outer));
  const forebay_txn joinable = outer != nullptr ? outer->transaction : 0;
  if (!checked([&](forebay_error **error) {
        return forebay_txn_begin(joinable, self->propagation, self->timeout_ms, &self->handle,
                                 error);
      })) {
    return nullptr;
  }
  const bool joins =
      self->handle != 0 && joinable != 0 && self->propagation != FOREBAY_TXN_REQUIRES_NEW;
  self->transaction = joins ? joinable : self->handle;
  self->entered = true;
  self->outer = reinterpret_cast<Scope *>(owned.release());
  return make_innermost(self) ? Py_NewRef(self) : nullptr;
}

// A generator may end its scope while a later one is open; that one then takes its place.
bool step_out(Scope *self) {
  Scope *current = innermost();
  const Ref owned(as_object(current));
  Scope *outer = std::exchange(self->outer, nullptr);
  Ref owned_outer(as_object(outer));
  if (current == self) {
    return make_innermost(outer);
  }
  for (Scope *inner = current; inner != nullptr; inner = inner->outer) {
    if (inner->outer == self) {
      inner->outer = reinterpret_cast<Scope *>(owned_outer.release());
      Py_DECREF(self);
      break;
    }
  }
  return true;
}

bool end_scope(Scope *self, bool has_failed) {
  const forebay_txn handle = std::exchange(self->handle, 0);
  const auto end = [&](decltype(forebay_txn_commit) *how, forebay_error **error) {
    const bool may_block = handle != 0 && (handle == self->transaction || self->timeout_ms > 0);
    return may_block ? without_gil([&] { return how(handle, error); }) : how(handle, error);
  };
  if (has_failed || self->gives_up) {
    end(forebay_txn_rollback, nullptr);
    return true;
  }
  return checked([&](forebay_error **error) { return end(forebay_txn_commit, error); });
}

PyObject *leave(Scope *self, PyObject *const *exception, Py_ssize_t count) {
  return none_if(step_out(self) && end_scope(self, failed(exception, count)));
}

PyObject *leave_context(Scope *self, PyObject * /*unused*/) {
  return step_out(self) ? PyBool_FromLong(self->handle != 0 ? 1 : 0) : nullptr;
}

PyObject *finish(Scope *self, PyObject *has_failed) {
  return none_if(end_scope(self, has_failed == Py_True));
}

PyObject *again(Scope *self, PyObject * /*unused*/) {
  return make_scope(self->propagation, self->timeout_ms);
}

PyObject *set_rollback_only(Scope *self, PyObject * /*unused*/) {
  if (self->handle == 0) {
    return fail(FOREBAY_STALE_HANDLE, "25000", "this scope has no open transaction to roll back");
  }
  self->gives_up = true;
  return none_if(checked(
      [&](forebay_error **error) { return forebay_txn_set_rollback_only(self->handle, error); }));
}

PyObject *get_rollback_only(Scope *self, void * /*unused*/) {
  int32_t on = 0;
  forebay_txn_rollback_only(self->handle, &on, nullptr);
  return PyBool_FromLong(on != 0 || self->gives_up ? 1 : 0);
}

// For the parts that are written in Python.
template <typename... Values>
PyObject *call_in(const char *module_name, const char *name, Values... values) {
  const Ref function(import_from(module_name, name));
  return function ? PyObject_CallFunctionObjArgs(function.get(), values..., nullptr) : nullptr;
}

PyObject *decorate(PyObject *self, PyObject *arguments, PyObject * /*unused*/) {
  PyObject *function = nullptr;
  return PyArg_UnpackTuple(arguments, "a transaction's decorator", 1, 1, &function) != 0
             ? call_in("forebay._transactions", "decorate", self, function)
             : nullptr;
}

PyObject *enter_async(PyObject *self, PyObject * /*unused*/) {
  return call_in("forebay.aio._scopes", "enter", self);
}

PyObject *leave_async(PyObject *self, PyObject *const *exception, Py_ssize_t count) {
  return call_in("forebay.aio._scopes", "leave", self, count > 0 ? exception[0] : Py_None);
}

bool read_propagation(PyObject *name, int32_t &propagation) {
  const auto *found = std::ranges::find_if(kPropagations, [&](const char *known) {
    return PyUnicode_Check(name) && PyUnicode_CompareWithASCIIString(name, known) == 0;
  });
  if (found == kPropagations.end()) {
    fail(FOREBAY_INVALID_ARGUMENT, "HY024",
         "propagation must be 'required', 'requires_new', 'supports', 'not_supported', 'mandatory' "
         "or 'never', not %.80R",
         name);
    return false;
  }
  propagation = static_cast<int32_t>(found - kPropagations.begin());
  return true;
}

PyObject *transaction(PyObject * /*module*/, PyObject *const *values, Py_ssize_t count,
                      PyObject *keywords) {
  if (count == 1 && keywords == nullptr && PyCallable_Check(values[0]) != 0) {
    const Ref scope(make_scope(FOREBAY_TXN_REQUIRED, 0));
    return scope ? PyObject_CallOneArg(scope.get(), values[0]) : nullptr;
  }
  static constexpr std::array kNames{"propagation", "timeout"};
  std::array<PyObject *, kNames.size()> given{};
  int32_t propagation = FOREBAY_TXN_REQUIRED;
  int64_t timeout_ms = 0;
  const bool valid = Arguments{values, count, keywords}.read("transaction", kNames, 1, given) &&
                     (given[0] == nullptr || read_propagation(given[0], propagation)) &&
                     read_timeout(given[1], timeout_ms);
  return valid ? make_scope(propagation, timeout_ms) : nullptr;
}

PyObject *current(PyObject * /*module*/, PyObject * /*unused*/) {
  Scope *scope = innermost();
  const Ref owned(as_object(scope));
  return Py_NewRef(scope != nullptr && scope->transaction != 0 ? as_object(scope) : Py_None);
}

PyObject *forget_scopes(PyObject * /*module*/, PyObject * /*unused*/) {
  return none_if(scope_variable == nullptr || make_innermost(nullptr));
}

PyMethodDef methods[] = {
    {"set_rollback_only", method(set_rollback_only), METH_NOARGS,
     "set_rollback_only($self, /)\n--\n\n"
     "Has the transaction roll back. This scope then ends quietly, and any that began it raises."},
    {"__enter__", method(enter), METH_NOARGS, "__enter__($self, /)\n--\n\n"},
    {"__exit__", method(leave), METH_FASTCALL, "__exit__($self, /, *exception)\n--\n\n"},
    {"__aenter__", method(enter_async), METH_NOARGS, "__aenter__($self, /)\n--\n\n"},
    {"__aexit__", method(leave_async), METH_FASTCALL, "__aexit__($self, /, *exception)\n--\n\n"},
    {"_again", method(again), METH_NOARGS, "_again($self, /)\n--\n\nA new scope like this one."},
    {"_leave_context", method(leave_context), METH_NOARGS,
     "_leave_context($self, /)\n--\n\nHalf of `__exit__`. True if `_finish` has work to do."},
    {"_finish", method(finish), METH_O,
     "_finish($self, failed, /)\n--\n\nThe other half, for any thread."},
    {}};

PyGetSetDef properties[] = {{"rollback_only", get_with(get_rollback_only), nullptr,
                             "Whether the transaction is known to be past committing."},
                            {}};

PyType_Slot slots[] = {{Py_tp_doc, const_cast<char *>("A scope, from `forebay.transaction`.")},
                       {Py_tp_dealloc, slot(destroy)},
                       {Py_tp_call, slot(decorate)},
                       {Py_tp_methods, methods},
                       {Py_tp_getset, properties},
                       {}};

PyMethodDef functions[] = {
    {"transaction", method(transaction), kFastCall,
     "transaction($module, /, propagation='required', *, timeout=None)\n--\n\n"
     "A scope whose borrows commit or roll back together: a context manager, or a decorator."},
    {"current_transaction", method(current), METH_NOARGS,
     "current_transaction($module, /)\n--\n\nThe innermost scope, or None outside a transaction."},
    {"forget_scopes", method(forget_scopes), METH_NOARGS, "forget_scopes($module, /)\n--\n\n"},
    {}};

} // namespace

forebay_txn look_up_transaction() {
  Scope *scope = innermost();
  const Ref owned(as_object(scope));
  return scope != nullptr ? scope->transaction : 0;
}

bool add_transaction_type(PyObject *module) {
  scope_type = add_type(module, {"forebay.Transaction", sizeof(Scope), 0,
                                 kFinalType | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots});
  return scope_type != nullptr && PyModule_AddFunctions(module, functions) == 0;
}

} // namespace forebay::python
