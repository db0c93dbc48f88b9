#include "connect_aside.h"

#include "gil.h"
#include "objects/interrupt.h"

#include <chrono>
#include <future>
#include <list>
#include <string>
#include <thread>
#include <vector>

namespace forebay::python {
namespace {

// A connect, with its own copy of the arguments. What nobody collects goes back to the library.
struct Attempt {
  Attempt() = default;
  Attempt(const Attempt &) = delete;
  Attempt &operator=(const Attempt &) = delete;
  ~Attempt() {
    if (conn != 0) {
      forebay_release(conn, nullptr);
    }
    forebay_error_free(error);
  }

  const char *keep(const char *text) { return texts.emplace_back(text).c_str(); }

  std::list<std::string> texts;
  std::vector<forebay_option> options;
  forebay_conn conn = 0;
  forebay_error *error = nullptr;
  std::promise<int32_t> status;
};

std::shared_ptr<Attempt> start(const char *connection_string,
                               std::span<const forebay_option> options,
                               const forebay_request &request) {
  auto attempt = std::make_shared<Attempt>();
  for (const auto &[name, value] : options) {
    attempt->options.push_back({attempt->keep(name), attempt->keep(value)});
  }
  std::thread([attempt, request, text = attempt->keep(connection_string)] {
    attempt->status.set_value(forebay_connect(text, attempt->options.data(),
                                              attempt->options.size(), &request, &attempt->conn,
                                              &attempt->error));
  }).detach();
  return attempt;
}

} // namespace

int32_t connect_aside(const char *connection_string, std::span<const forebay_option> options,
                      const forebay_request &request, forebay_conn &conn, forebay_error **error) {
  std::shared_ptr<Attempt> attempt;
  try {
    attempt = start(connection_string, options, request);
  } catch (const std::exception &failure) {
    return forebay_fail(error, FOREBAY_LIMIT_EXCEEDED, failure.what());
  }
  auto status = attempt->status.get_future();
  const std::chrono::milliseconds slice(patience_ms());
  while (without_gil([&] { return status.wait_for(slice); }) != std::future_status::ready) {
    if (PyErr_CheckSignals() != 0) {
      return FOREBAY_CANCELLED;
    }
  }
  conn = std::exchange(attempt->conn, 0);
  *error = std::exchange(attempt->error, nullptr);
  return status.get();
}

} // namespace forebay::python
