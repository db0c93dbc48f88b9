// forebay._native. The objects on the path of every request are plain CPython types, in objects/.

#include "clients.h"
#include "gil.h"
#include "objects/arguments.h"
#include "objects/arrow.h"
#include "objects/connect.h"
#include "objects/connection.h"
#include "objects/cursor.h"
#include "objects/errors.h"
#include "objects/habits.h"
#include "objects/lease.h"
#include "objects/mailbox.h"
#include "objects/pool.h"
#include "objects/row.h"
#include "objects/transaction.h"
#include "objects/values.h"
#include "objects/wait.h"

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <dlfcn.h>

namespace forebay::python {
namespace {

namespace py = pybind11;

using Assignments = std::vector<std::pair<std::string, std::optional<std::string>>>;

void require(bool succeeded) {
  if (!succeeded) {
    throw py::error_already_set();
  }
}

template <typename Function, typename... Values> void call(Function function, Values... values) {
  require(checked([&](forebay_error **error) {
    return without_gil([&] { return function(values..., error); });
  }));
}

template <typename T> auto own(T *output, void (*free)(T *)) {
  return std::unique_ptr<T, void (*)(T *)>(output, free);
}

// Takes over a new reference, or raises what kept it from being made.
py::object adopt(PyObject *made) {
  require(made != nullptr);
  return py::reinterpret_steal<py::object>(made);
}

std::vector<forebay_option> options_of(const Assignments &assignments) {
  std::vector<forebay_option> options;
  options.reserve(assignments.size());
  for (const auto &[name, value] : assignments) {
    options.push_back({name.c_str(), value ? value->c_str() : nullptr});
  }
  return options;
}

forebay_pool open_pool(const Assignments &assignments) {
  forebay_pool pool = 0;
  call(forebay_pool_open_options, options_of(assignments).data(), assignments.size(), &pool);
  return pool;
}

Pool &pool_of(py::handle object) {
  Pool *pool = as_pool(object.ptr());
  require(pool != nullptr);
  return *pool;
}

forebay_pool open_objects(py::handle owner, py::handle callbacks, const Assignments &assignments,
                          const std::optional<std::string> &store) {
  forebay_adapter adapter = adapter_for(pool_of(owner).share(callbacks.ptr()));
  adapter.store = store ? store->c_str() : nullptr;
  forebay_pool pool = 0;
  call(forebay_pool_open_adapter, &adapter, options_of(assignments).data(), assignments.size(),
       &pool);
  return pool;
}

// Has the library make one kind of call to `callbacks`, or, for None, stop.
template <auto Register, auto Callback> void hook(py::handle owner, py::handle callbacks) {
  Pool &pool = pool_of(owner);
  if (callbacks.is_none()) {
    call(Register, pool.handle, nullptr, nullptr, nullptr);
  } else {
    call(Register, pool.handle, Callback, pool.share(callbacks.ptr()), release_anchor);
  }
}

template <auto List> py::list installed() {
  forebay_result *listed = nullptr;
  call(List, &listed);
  const auto result = own(listed, forebay_result_free);
  const auto layout = adopt(layout_of(*result));
  py::list rows;
  for (size_t index = 0; index < result->row_count; ++index) {
    rows.append(adopt(make_row(layout.ptr(), *result, index)));
  }
  return rows;
}

void load(const std::optional<std::string> &path) {
  call(forebay_load, path ? path->c_str() : nullptr);
}

forebay_pool find(const std::string &name) {
  forebay_pool pool = 0;
  call(forebay_pool_find, name.c_str(), &pool);
  return pool;
}

template <auto List> std::vector<uint64_t> handles() {
  std::vector<uint64_t> listed;
  size_t count = 0;
  do {
    listed.resize(count);
    call(List, listed.data(), listed.size(), &count);
  } while (count > listed.size());
  listed.resize(count);
  return listed;
}

bool is_odbc(forebay_pool pool) {
  int32_t odbc = 0;
  call(forebay_pool_is_odbc, pool, &odbc);
  return odbc != 0;
}

py::bytes library_path() {
  Dl_info library{};
  dladdr(forebay_version(), &library); // the text is static, so it lies in the library
  return library.dli_fname;
}

std::vector<const char *> option_names() {
  std::vector<const char *> names;
  for (size_t index = 0; index < forebay_option_count(); ++index) {
    forebay_option_info info{};
    info.struct_size = sizeof info;
    call(forebay_option_describe, index, &info);
    names.push_back(info.name);
  }
  return names;
}

void configure(forebay_pool pool, const Assignments &assignments) {
  call(forebay_pool_configure, pool, options_of(assignments).data(), assignments.size());
}

std::string name_of(forebay_pool pool) {
  std::array<char, 129> name{};
  call(forebay_pool_name, pool, name.data(), name.size());
  return name.data();
}

// The fields after `struct_size`, which are all int64_t.
std::vector<int64_t> stats_of(forebay_pool pool) {
  forebay_stats stats{.struct_size = sizeof stats};
  call(forebay_pool_stats, pool, &stats);
  const auto fields = std::bit_cast<std::array<int64_t, sizeof stats / sizeof(int64_t)>>(stats);
  return {fields.begin() + 1, fields.end()};
}

py::list nodes_of(forebay_pool pool) {
  forebay_node_list *listed = nullptr;
  call(forebay_pool_nodes, pool, &listed);
  const auto list = own(listed, forebay_node_list_free);
  py::list nodes;
  for (const forebay_node &node : std::span(list->nodes, list->count)) {
    nodes.append(
        py::make_tuple(node.address, node.state, py::bytes(node.reason), node.size, node.in_use));
  }
  return nodes;
}

void node_up(forebay_pool pool, const std::string &address) {
  call(forebay_pool_node_up, pool, address.c_str());
}

void node_down(forebay_pool pool, const std::string &address, bool drain) {
  call(forebay_pool_node_down, pool, address.c_str(), drain ? 1 : 0);
}

// Repeats `wait` in slices, with signal handlers in between, while it times out and time is left.
int32_t wait_in_slices(decltype(forebay_pool_close) *wait, forebay_pool pool, int64_t timeout_ms,
                       forebay_error **error) {
  using std::chrono::milliseconds;
  using std::chrono::steady_clock;
  const int64_t patience = patience_ms();
  const auto deadline = steady_clock::now() + milliseconds(timeout_ms);
  int64_t left = timeout_ms;
  while (patience != FOREBAY_FOREVER && (left == FOREBAY_FOREVER || left > patience) &&
         without_gil([&] { return wait(pool, patience, nullptr); }) == FOREBAY_TIMEOUT) {
    require(PyErr_CheckSignals() == 0);
    if (left != FOREBAY_FOREVER) {
      left = std::max<int64_t>(0, ceil<milliseconds>(deadline - steady_clock::now()).count());
    }
  }
  return without_gil([&] { return wait(pool, left, error); });
}

int64_t milliseconds_of(py::handle timeout) {
  int64_t timeout_ms = FOREBAY_POOL_DEFAULT;
  require(read_timeout(timeout.ptr(), timeout_ms));
  return timeout_ms;
}

void wait_ready(forebay_pool pool, py::handle timeout) {
  require(checked([&](forebay_error **error) {
    return wait_in_slices(forebay_pool_wait_ready, pool, milliseconds_of(timeout), error);
  }));
}

// Neither borrows that remain nor a pool closed long ago are an error.
void close_pool(forebay_pool pool, py::handle timeout) {
  wait_in_slices(forebay_pool_close, pool, milliseconds_of(timeout), nullptr);
}

// The steps of `Pool.run`.
class Run {
public:
  Run(forebay_pool pool, py::handle timeout) {
    const int64_t timeout_ms = milliseconds_of(timeout);
    require(checked(
        [&](forebay_error **error) { return forebay_run_start(pool, timeout_ms, &run_, error); }));
  }
  Run(const Run &) = delete;
  Run &operator=(const Run &) = delete;
  ~Run() { forebay_run_free(run_); }

  int64_t time_left() const { return forebay_run_time_left(run_); }
  void attach(forebay_conn conn) {
    require(checked([&](forebay_error **error) { return forebay_run_attach(run_, conn, error); }));
  }
  int64_t retry(forebay_conn conn, int32_t status, const std::string &sqlstate, int32_t native) {
    return without_gil(
        [&] { return forebay_run_retry(run_, conn, status, sqlstate.c_str(), native); });
  }

private:
  forebay_run *run_ = nullptr;
};

void configure_transactions(const Assignments &assignments) {
  call(forebay_configure_transactions, options_of(assignments).data(), assignments.size());
}

template <auto Recover> py::tuple recovery() {
  forebay_recovery *given = nullptr;
  call(Recover, &given);
  const auto owned = own(given, forebay_recovery_free);
  const auto text = [](const char *bytes) { return adopt(readable(bytes)); };
  py::list doubts;
  for (const forebay_doubt &doubt : std::span(given->in_doubt, given->in_doubt_count)) {
    doubts.append(py::make_tuple(text(doubt.pool), text(doubt.xid), text(doubt.reason)));
  }
  return py::make_tuple(given->committed, given->rolled_back, doubts);
}

int32_t effect_of(forebay_conn conn, const std::string &sql) {
  int32_t effect = FOREBAY_EFFECT_UNKNOWN;
  call(forebay_statement_effect, conn, sql.data(), sql.size(), &effect);
  return effect;
}

template <auto Function, typename... Values> std::string text_from(Values... values) {
  char *given = nullptr;
  call(Function, values..., &given);
  return own(given, forebay_text_free).get();
}

forebay_listener serve(const Assignments &assignments) {
  forebay_listener listener = 0;
  call(forebay_serve, options_of(assignments).data(), assignments.size(), &listener);
  return listener;
}

py::tuple take_tally(Clients &clients) {
  const auto [times, failures, failure] = clients.take();
  return py::make_tuple(times, failures, adopt(readable(failure.c_str())));
}

template <auto Function> void control(forebay_pool pool) { call(Function, pool); }

void define(py::module_ &module) {
  require(import_errors() && import_habits() && import_value_types() && prepare_interrupts() &&
          add_row_type(module.ptr()) && add_cursor_type(module.ptr()) &&
          add_connection_type(module.ptr()) && add_lease_type(module.ptr()) &&
          add_pool_type(module.ptr()) && add_connect(module.ptr()) &&
          add_mailbox_type(module.ptr()) && add_wait_type(module.ptr()) &&
          add_arrow_type(module.ptr()) && add_transaction_type(module.ptr()));
  py::class_<Run>(module, "Run", py::is_final())
      .def(py::init<forebay_pool, py::handle>())
      .def("time_left", &Run::time_left)
      .def("attach", &Run::attach)
      .def("retry", &Run::retry);
  py::class_<Clients>(module, "Clients", py::is_final())
      .def(py::init<forebay_pool, Clients::Script, bool, size_t>())
      .def("take", take_tally)
      .def("finish", &Clients::finish);
  module.def("version", forebay_version)
      .def("effect", effect_of)
      .def("open", open_pool)
      .def("open_objects", open_objects)
      .def("hook_principals", hook<forebay_pool_on_principal, map_principal>)
      .def("hook_labels", hook<forebay_pool_on_labels, set_up_labels>)
      .def("hook_nodes", hook<forebay_pool_on_node, tell_of_node>)
      .def("nodes", nodes_of)
      .def("node_up", node_up)
      .def("node_down", node_down)
      .def("drivers", installed<forebay_drivers>)
      .def("data_sources", installed<forebay_data_sources>)
      .def("load", load)
      .def("find", find)
      .def("handles", handles<forebay_pool_list>)
      .def("is_odbc", is_odbc)
      .def("library_path", library_path)
      .def("configure", configure)
      .def("option_names", option_names)
      .def("name", name_of)
      .def("stats", stats_of)
      .def("milliseconds", milliseconds_of)
      .def("wait_ready", wait_ready)
      .def("close", close_pool)
      .def("refresh", control<forebay_pool_refresh>)
      .def("purge", control<forebay_pool_purge>)
      .def("suspend", control<forebay_pool_suspend>)
      .def("resume", control<forebay_pool_resume>)
      .def("configure_transactions", configure_transactions)
      .def("recover", recovery<forebay_recover>)
      .def("last_recovery", recovery<forebay_last_recovery>)
      .def("health", [] { return text_from<forebay_health>(nullptr); })
      .def("metrics", [] { return text_from<forebay_metrics>(); })
      .def("status", [] { return text_from<forebay_status>(); })
      .def("advice", [](forebay_pool pool) { return text_from<forebay_pool_advice>(pool); })
      .def("serve", serve)
      .def("listeners", handles<forebay_listener_list>)
      .def("listener_url", [](uint64_t handle) { return text_from<forebay_listener_url>(handle); })
      .def("listener_token",
           [](uint64_t handle) { return text_from<forebay_listener_token>(handle); })
      .def("listener_close", control<forebay_listener_close>)
      .def("start_events", [](py::handle log) { start_events(log.ptr()); })
      .def("stop_callbacks", stop_callbacks);
}

} // namespace
} // namespace forebay::python

PYBIND11_MODULE(_native, module) { forebay::python::define(module); }
