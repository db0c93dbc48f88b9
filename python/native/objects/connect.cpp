#include "objects/connect.h"

#include "connect_aside.h"
#include "gil.h"
#include "objects/arguments.h"
#include "objects/connection.h"
#include "objects/errors.h"
#include "objects/habits.h"
#include "objects/site.h"
#include "objects/transaction.h"

#include <algorithm>
#include <array>
#include <string>

namespace forebay::python {
namespace {

// The arguments of `connect`, as options. Defaults add none, so equal calls share a pool.
class Options {
public:
  bool add_flag(const char *name, PyObject *value) {
    const int on = value == nullptr ? 0 : PyObject_IsTrue(value);
    if (on > 0) {
      options_[count_++] = {name, "true"};
    }
    return on >= 0;
  }

  // As in pyodbc, 0 is the default.
  bool add_login_timeout(PyObject *value) {
    int64_t milliseconds = 0;
    if (!read_timeout(value, milliseconds)) {
      return false;
    }
    if (milliseconds != 0) {
      timeout_ = milliseconds == FOREBAY_FOREVER ? "24h" : std::to_string(milliseconds) + "ms";
      options_[count_++] = {"connect_timeout", timeout_.c_str()};
    }
    return true;
  }

  bool add_text(const char *name, PyObject *value) {
    if (!is_given(value)) {
      return true;
    }
    options_[count_] = {name, nullptr};
    return read_text(value, name, options_[count_++].value);
  }

  bool has_login_timeout() const { return !timeout_.empty(); }
  std::span<const forebay_option> view() const { return {options_.data(), count_}; }

private:
  std::array<forebay_option, 4> options_{};
  size_t count_ = 0;
  std::string timeout_;
};

PyObject *borrow(const char *text, std::span<const forebay_option> options, int64_t timeout_ms) {
  const forebay_request request{.struct_size = sizeof request,
                                .timeout_ms = timeout_ms,
                                .site = calling_site(),
                                .transaction = current_transaction(),
                                .shareable = 1};
  forebay_conn conn = 0;
  forebay_error *error = nullptr;
  const auto call = [&](decltype(forebay_connect) *function) {
    return function(text, options.data(), options.size(), &request, &conn, &error);
  };
  int32_t status = call(forebay_try_connect);
  if (status == FOREBAY_WOULD_BLOCK) {
    status = patience_ms() == FOREBAY_FOREVER ? without_gil([&] { return call(forebay_connect); })
                                              : connect_aside(text, options, request, conn, &error);
  }
  if (status == FOREBAY_OK) {
    Borrow *connection = make_connection(nullptr, conn);
    if (request.transaction != 0) {
      return as_object(with_its_transaction(connection));
    }
    if (connection != nullptr) {
      connection->unpooled = !is_on(Switch::pooling);
    }
    return as_object(connection);
  }
  return PyErr_Occurred() != nullptr ? nullptr : fail(error);
}

constexpr std::array kNames{"connection_string", "autocommit", "readonly", "timeout", "isolation"};

PyObject *connect_to(PyObject * /*module*/, PyObject *const *values, Py_ssize_t count,
                     PyObject *keywords) {
  std::array<PyObject *, kNames.size()> given{Py_None};
  if (!Arguments{values, count, keywords}.read("connect", kNames, 2, given)) {
    return nullptr;
  }
  const auto [connection_string, autocommit, readonly, timeout, isolation] = given;
  const char *text = nullptr;
  Options options;
  if (!read_text(connection_string, "connection_string", text) ||
      !options.add_flag("autocommit", autocommit) || !options.add_flag("read_only", readonly) ||
      !options.add_login_timeout(timeout) || !options.add_text("isolation", isolation)) {
    return nullptr;
  }
  // The login timeout ends the wait then, however long it is.
  return borrow(text, options.view(),
                options.has_login_timeout() ? FOREBAY_FOREVER : FOREBAY_POOL_DEFAULT);
}

// `isolation` is not one: to `connect` it is a keyword of the connection string.
bool is_common(PyObject *keyword) {
  return std::any_of(kNames.begin(), kNames.end() - 1, [&](const char *name) {
    return PyUnicode_CompareWithASCIIString(keyword, name) == 0;
  });
}

PyObject *connect(PyObject *module, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  if (keywords == nullptr ||
      std::ranges::all_of(std::span(PySequence_Fast_ITEMS(keywords), PyTuple_GET_SIZE(keywords)),
                          is_common)) {
    return connect_to(module, values, count, keywords);
  }
  const Ref in_full(import_from("forebay._connect", "connect"));
  return in_full ? PyObject_Vectorcall(in_full.get(), values, count, keywords) : nullptr;
}

PyMethodDef functions[] = {
    {"connect", method(connect), kFastCall,
     "connect($module, /, connection_string=None, autocommit=False, *, readonly=False, timeout=0, "
     "attrs_before=None, **keywords)\n"
     "--\n\nAs `pyodbc.connect`, but served from a pool that equivalent calls share."},
    {"connect_to", method(connect_to), kFastCall, nullptr},
    {}};

} // namespace

bool add_connect(PyObject *module) { return PyModule_AddFunctions(module, functions) == 0; }

} // namespace forebay::python
