#include "objects/callbacks.h"

#include "gil.h"
#include "objects/arguments.h"
#include "objects/connection.h"
#include "objects/labels.h"
#include "objects/lease.h"

#include <array>
#include <unordered_set>

namespace forebay::python {
namespace {

thread_local bool borrowing = false;

// A borrower in C may pass any pointer as its `info`, so ours are listed. The GIL guards this.
std::unordered_multiset<void *> &known_infos() {
  static auto *const infos = new std::unordered_multiset<void *>;
  return *infos;
}

void release_info(void *info) {
  with_gil([&] {
    known_infos().erase(known_infos().find(info));
    Py_DECREF(static_cast<PyObject *>(info));
  });
}

PyObject *text_or_none(const char *text) {
  return text != nullptr ? readable(text) : Py_NewRef(Py_None);
}

// One call of a callback.
struct Call {
  void *anchor;
  const char *name;
  forebay_error **error = nullptr;
  const forebay_request *request = nullptr;

  PyObject *callbacks() const { return static_cast<Anchor *>(anchor)->callbacks; }

  template <typename... Values> PyObject *operator()(const char *format, Values... values) const {
    return PyObject_CallMethod(callbacks(), name, format, values...);
  }

  PyObject *python_request() const {
    void *info = known_infos().contains(request->info) ? request->info : Py_None;
    return PyObject_CallMethod(callbacks(), "request", "NNNON", text_or_none(request->user),
                               text_or_none(request->password),
                               dict_of(request->labels, request->label_count), info,
                               text_or_none(request->node));
  }

  // Turns the exception that is set into the library's error.
  int32_t report() const {
    const Ref exception(take_exception());
    const Ref outcome(
        PyObject_CallMethod(callbacks(), "failed", "sON", name, exception.get(),
                            text_or_none(request != nullptr ? request->password : nullptr)));
    int status = FOREBAY_INTERNAL_ERROR;
    const char *message = "a callback failed";
    if (!outcome || PyArg_ParseTuple(outcome.get(), "iy", &status, &message) == 0) {
      PyErr_WriteUnraisable(callbacks());
    }
    return forebay_fail(error, status, message);
  }

  // Runs `body` with the GIL. It gives false if it has set an exception.
  template <typename Body> int32_t run(Body body) const {
    const bool for_python = std::exchange(borrowing, false);
    int32_t status = FOREBAY_OK;
    const bool ran = with_gil([&] {
      if (!body()) {
        status = for_python ? int32_t{FOREBAY_CANCELLED} : report();
      }
    });
    borrowing = for_python;
    return ran ? status : forebay_fail(error, FOREBAY_POOL_CLOSED, "Python is exiting");
  }

  // For a callback that fails by returning False too.
  template <typename Body> int32_t judge(Body body) const {
    bool refused = false;
    const int32_t status = run([&] {
      const Ref verdict(body());
      refused = verdict.get() == Py_False;
      return static_cast<bool>(verdict);
    });
    return refused ? forebay_fail(error, FOREBAY_DATABASE_ERROR, "a callback returned False")
                   : status;
  }
};

int32_t create(void *anchor, const forebay_request *request, void **object, forebay_error **error) {
  const Call call{anchor, "create", error, request};
  return call.run([&] {
    *object = call("(N)", call.python_request());
    return *object != nullptr;
  });
}

int32_t tend(const Call &call, void *object) {
  return call.judge([&] { return call("(O)", object); });
}

int32_t validate(void *anchor, void *object, forebay_error **error) {
  return tend({anchor, "validate", error}, object);
}

int32_t reset(void *anchor, void *object, forebay_error **error) {
  return tend({anchor, "reset", error}, object);
}

void destroy(void *anchor, void *object) {
  const Call call{anchor, "destroy"};
  call.judge([&] { return call("(N)", object); });
}

int32_t match(void *anchor, void *object, const forebay_request *request) {
  const Call call{anchor, "match", nullptr, request};
  int32_t matches = 0;
  call.run([&] {
    const Ref verdict(call("ON", object, call.python_request()));
    matches = verdict ? PyObject_IsTrue(verdict.get()) : -1;
    return matches >= 0;
  });
  return matches > 0 ? 1 : 0;
}

int32_t reauthenticate(void *anchor, void *object, const forebay_request *request,
                       forebay_error **error) {
  const Call call{anchor, "reauthenticate", error, request};
  return call.judge([&] { return call("ON", object, call.python_request()); });
}

// Those of a transaction scope.
constexpr std::array kSteps{"begin", "commit", "rollback", "prepare"};

template <size_t kStep>
int32_t step(void *anchor, void *object, const char *xid, forebay_error **error) {
  const Call call{anchor, kSteps[kStep], error};
  // Its exception is not left for a borrower, since the library may go on to call `rollback`.
  const bool for_python = std::exchange(borrowing, false);
  const int32_t status = call.judge([&] { return call("ON", object, text_or_none(xid)); });
  borrowing = for_python;
  return status;
}

int32_t recover(void *anchor, void *object, forebay_branches *branches, forebay_error **error) {
  const Call call{anchor, "recover", error};
  return call.run([&] {
    const Ref answer(call("(O)", object));
    const Ref xids(answer ? PySequence_List(answer.get()) : nullptr);
    for (Py_ssize_t i = 0; xids && i < PyList_GET_SIZE(xids.get()); ++i) {
      const char *xid = nullptr;
      if (!read_text(PyList_GET_ITEM(xids.get(), i), "each name that recover gives", xid)) {
        return false;
      }
      forebay_branches_add(branches, xid);
    }
    return static_cast<bool>(xids);
  });
}

} // namespace

void release_anchor(void *anchor) {
  with_gil([shared = static_cast<Anchor *>(anchor)] {
    if (--shared->owners == 0) {
      Py_DECREF(shared->callbacks);
      delete shared;
    }
  });
}

Borrower::Borrower() : outer_(std::exchange(borrowing, true)) {}

Borrower::~Borrower() { borrowing = outer_; }

int32_t map_principal(void *anchor, const char *principal, forebay_login *login,
                      forebay_error **error) {
  const Call call{anchor, "login_for", error};
  return call.run([&] {
    const Ref answer(call("(N)", readable(principal)));
    const char *user = nullptr;
    const char *password = nullptr;
    if (!answer || PyArg_ParseTuple(answer.get(), "|yy", &user, &password) == 0) {
      return false;
    }
    if (user != nullptr) {
      forebay_login_set(login, user, password);
    }
    return true;
  });
}

int32_t set_up_labels(void *anchor, forebay_conn conn, const forebay_label *unmatched, size_t count,
                      forebay_error **error) {
  const Call call{anchor, "on_labels", error};
  const Holds holds = static_cast<Anchor *>(anchor)->holds;
  return call.run([&] {
    const bool leased = holds != Holds::connections;
    Borrow *view = leased ? make_lease(nullptr, conn, holds == Holds::addresses)
                          : make_connection(nullptr, conn);
    if (view == nullptr) {
      return false;
    }
    const Ref owner(as_object(view));
    const Ref target(leased ? object_of(view) : Py_NewRef(view));
    const Ref outcome(target ? call("ON", target.get(), dict_of(unmatched, count)) : nullptr);
    view->handle = 0; // the borrow goes on, in the borrower's hands
    return static_cast<bool>(outcome);
  });
}

void tell_of_node(void *anchor, const char *address, int32_t state, const char *reason) {
  const Call call{anchor, "node_changed"};
  call.judge([&] { return call("NiN", readable(address), state, readable(reason)); });
}

forebay_adapter adapter_for(Anchor *anchor) {
  const auto optional = [&](const char *name, auto *function) {
    return PyObject_HasAttrString(anchor->callbacks, name) != 0 ? function : nullptr;
  };
  return {.struct_size = sizeof(forebay_adapter),
          .context = anchor,
          .destructor = release_anchor,
          .create = create,
          .validate = optional("validate", validate),
          .reset = optional("reset", reset),
          .destroy = destroy,
          .match = optional("match", match),
          .reauthenticate = optional("reauthenticate", reauthenticate),
          .begin = optional("begin", step<0>),
          .commit = optional("commit", step<1>),
          .rollback = optional("rollback", step<2>),
          .prepare = optional("prepare", step<3>),
          .recover = optional("recover", recover)};
}

void attach_info(forebay_request &request, PyObject *info) {
  request.info = Py_NewRef(info);
  request.info_destructor = release_info;
  known_infos().insert(info);
}

} // namespace forebay::python
