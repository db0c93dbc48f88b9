// httplib reads and writes the messages. The sockets are ours, since its own loop would share a
// port that is in use, leak descriptors to children, and let a slow client hold a thread for ever.

#include "admin/listener/http.h"

#include "admin/api.h"
#include "admin/console/assets.h"
#include "admin/json.h"
#include "admin/refusal.h"
#include "pool/ascii.h"

#include <httplib.h>
#include <poll.h>

namespace forebay::admin {
namespace {

using namespace std::chrono_literals;

constexpr size_t kLargestHead = 32 << 10;
constexpr size_t kLargestBody = 64 << 10;
constexpr size_t kLongestPath = 1024; // routing it by a regex recurses
constexpr Duration kTimeToSend = 5s;
constexpr Duration kTimeToRead = 10s;
constexpr Duration kLingering = 500ms;
constexpr Duration kPatienceAtExit = 100ms;

// httplib has static objects, so no request may be read once exit destroys them.
constinit std::atomic<bool> is_exiting{false};
constinit std::atomic<int> requests_in_flight{0};

class BoundedStream final : public httplib::Stream {
public:
  explicit BoundedStream(const Socket &socket) : socket_(socket) {}

  // The chunks of a body have headers of their own.
  void allow_body() { allowance_ = 2 * kLargestBody; }

  bool is_readable() const override { return !unread_.empty() || socket_.await(POLLIN, send_by_); }
  bool is_writable() const override { return true; }

  ssize_t read(char *target, size_t size) override {
    if (unread_.empty()) {
      const ssize_t got = socket_.receive(buffer_.data(), buffer_.size(), send_by_);
      unread_ = {buffer_.data(), static_cast<size_t>(std::max<ssize_t>(got, 0))};
    }
    // To httplib, an end would complete whatever it has so far.
    if (unread_.empty() || allowance_ == 0 || is_exiting) {
      return -1;
    }
    const size_t taken = unread_.copy(target, std::min(size, allowance_));
    unread_.remove_prefix(taken);
    allowance_ -= taken;
    return static_cast<ssize_t>(taken);
  }

  ssize_t write(const char *bytes, size_t size) override {
    read_by_ = std::min(read_by_, from_now(kTimeToRead));
    return socket_.send({bytes, size}, read_by_) ? static_cast<ssize_t>(size) : -1;
  }

  void get_remote_ip_and_port(std::string &, int &) const override {}
  void get_local_ip_and_port(std::string &, int &) const override {}
  socket_t socket() const override { return socket_.descriptor; }

  // To close with bytes unread would reset the connection, and the client could lose the answer.
  void linger() {
    socket_.end_sending();
    const Time until = from_now(kLingering);
    while (socket_.receive(buffer_.data(), buffer_.size(), until) > 0) {
    }
  }

private:
  const Socket &socket_;
  const Time send_by_ = from_now(kTimeToSend);
  Time read_by_ = kNever;
  size_t allowance_ = kLargestHead;
  std::array<char, 4096> buffer_{};
  std::string_view unread_;
};

thread_local const Site *current_site = nullptr;

bool is_health(const httplib::Request &request) {
  return request.path == "/health/ready" || request.path == "/health/live";
}

const console::Asset *asset_at(const std::string &path) {
  const auto assets = console::assets();
  const auto found = std::ranges::find(assets, path == "/" ? "/index.html" : std::string_view(path),
                                       &console::Asset::path);
  return found == assets.end() ? nullptr : &*found;
}

bool has_token(const httplib::Request &request) {
  constexpr std::string_view kScheme = "bearer ";
  const std::string header = request.get_header_value("Authorization");
  return ascii::same_but_for_case(std::string_view(header).substr(0, kScheme.size()), kScheme) &&
         is_same_token(ascii::trim(std::string_view(header).substr(kScheme.size())),
                       current_site->settings.token);
}

// Before the body is read.
void guard(const httplib::Request &request) {
  const std::string host = request.get_header_value("Host");
  // Some load balancers check health with no Host, which no browser leaves out.
  if (!(host.empty() && is_health(request)) &&
      (request.get_header_value_count("Host") != 1 || !is_own_host(current_site->settings, host))) {
    throw Refusal(403, "the request's Host is not this listener's; to allow a name, add it to the "
                       "listener's `hosts`");
  }
  if (const std::string origin = request.get_header_value("Origin");
      request.has_header("Origin") && origin != "http://" + host && origin != "https://" + host) {
    throw Refusal(403, "the request comes from a page of another origin");
  }
  if (!is_health(request) && asset_at(request.path) == nullptr && !has_token(request)) {
    throw Refusal(401, "send the listener's token, as \"Authorization: Bearer TOKEN\"");
  }
  if (request.path.size() > kLongestPath) {
    throw Refusal(404, "no such path");
  }
  // So no body is waited for from a client that has no token.
  if (!request.path.starts_with("/api/") && request.method != "GET" && request.method != "HEAD") {
    throw Refusal(405, "this path takes only GET");
  }
  if (request.get_header_value<uint64_t>("Content-Length") > kLargestBody) {
    throw Refusal(413, "the body is larger than 64 KiB");
  }
}

void respond(httplib::Response &response, Reply reply) {
  response.status = reply.code;
  response.body = std::move(reply.body);
  response.set_header("Content-Type", reply.content_type);
  if (reply.code == 401) {
    response.set_header("WWW-Authenticate", "Bearer");
  }
}

Reply refusing(const Refusal &refusal) {
  return {refusal.code, to_text({{"error", refusal.message}})};
}

Reply route(const httplib::Request &request) {
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  Audience &audience = current_site->audience;
  if (request.body.size() > kLargestBody) {
    throw Refusal(413, "the body is larger than 64 KiB");
  }
  if (request.path.starts_with("/api/")) {
    return call_api(audience, method, request.path, request.body);
  }
  const console::Asset *asset = asset_at(request.path);
  if (asset == nullptr && !is_health(request) && request.path != "/metrics") {
    throw Refusal(
        404, "no such path; there are /, /health/ready, /health/live, /metrics and /api/pools");
  }
  if (asset != nullptr) {
    // A browser cannot send the token for a page. This one holds no data, and asks for it.
    const bool asks = asset == asset_at("/") && !has_token(request);
    return {asks ? 401 : 200, std::string(asset->contents), std::string(asset->content_type)};
  }
  if (request.path == "/health/live") {
    return {200, R"({"status":"UP","checks":[]})"};
  }
  return request.path == "/metrics" ? metrics(audience) : readiness(audience);
}

// Switches off what no path needs: compression, ranges and forms.
void simplify(httplib::Request &request) {
  for (const char *name : {"Accept-Encoding", "Content-Encoding", "Content-Type"}) {
    request.headers.erase(name);
  }
  request.ranges.clear();
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) {
    request.set_header("Content-Length", "0"); // or the body would be read until the client closes
  }
}

class Protocol final : public httplib::Server {
public:
  Protocol() {
    set_default_headers(
        {{"Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
          "connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"},
         {"X-Content-Type-Options", "nosniff"},
         {"Referrer-Policy", "no-referrer"},
         {"Cache-Control", "no-store"}});
    set_pre_routing_handler([](const httplib::Request &request, httplib::Response &) {
      guard(request);
      return HandlerResponse::Unhandled;
    });
    set_exception_handler(
        [](const httplib::Request &, httplib::Response &response, std::exception_ptr failure) {
          try {
            std::rethrow_exception(std::move(failure));
          } catch (const std::exception &) {
            respond(response, refusing(current_refusal()));
          }
        });
    set_error_handler([](const httplib::Request &, httplib::Response &response) {
      if (response.body.empty()) {
        respond(response,
                refusing({response.status, "the request is malformed, too large or too slow"}));
      }
    });
    const Handler handler = [](const httplib::Request &request, httplib::Response &response) {
      respond(response, route(request));
    };
    Get(".*", handler)
        .Post(".*", handler)
        .Put(".*", handler)
        .Patch(".*", handler)
        .Delete(".*", handler)
        .Options(".*", handler);
  }

  void exchange(httplib::Stream &stream, const std::function<void(httplib::Request &)> &on_head) {
    bool closed = false;
    process_request(stream, true, closed, on_head);
  }
};

constinit std::atomic<Protocol *> protocol{nullptr};

void stop_reading_requests() {
  is_exiting = true;
  const Time until = from_now(kPatienceAtExit);
  while (requests_in_flight > 0 && from_now({}) < until) {
    std::this_thread::sleep_for(1ms);
  }
}

} // namespace

void prepare_http() {
  if (protocol != nullptr) {
    return;
  }
  // httplib has the whole process ignore SIGPIPE, which is the host's to decide.
  struct sigaction hosts_choice {};
  ::sigaction(SIGPIPE, nullptr, &hosts_choice);
  auto *made = new Protocol;
  ::sigaction(SIGPIPE, &hosts_choice, nullptr);

  // This makes its static objects now, so that no fork finds one half made, and so that our exit
  // hook runs before their destructors.
  httplib::detail::BufferStream first;
  static_cast<httplib::Stream &>(first).write("GET / HTTP/1.1\r\nRange: none\r\n\r\n");
  made->exchange(first, nullptr);
  std::atexit(stop_reading_requests);
  pthread_atfork(nullptr, nullptr, [] { requests_in_flight = 0; });
  protocol = made;
}

void serve_http(const Site &site, const Socket &socket, const std::function<void()> &heard) {
  BoundedStream stream(socket);
  current_site = &site;
  ++requests_in_flight;
  const std::unique_ptr<std::atomic<int>, void (*)(std::atomic<int> *)> counted(
      &requests_in_flight, [](std::atomic<int> *count) { --*count; });
  protocol.load()->exchange(stream, [&](httplib::Request &request) {
    heard();
    stream.allow_body();
    simplify(request);
  });
  stream.linger();
}

} // namespace forebay::admin
