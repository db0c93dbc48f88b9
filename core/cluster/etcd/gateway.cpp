#include "cluster/etcd/gateway.h"

#include "cluster/etcd/keys.h"
#include "cluster/etcd/tls.h"
#include "pool/ascii.h"
#include "pool/text.h"

#include <httplib.h>

namespace forebay::cluster::etcd {
namespace {

using namespace std::chrono_literals;

constexpr Duration kReplyTimeout = 3s;
constexpr int kHttpOk = 200;
constexpr size_t kLongestToken = 8192;

// How long a fork waits: for libraries to load and set themselves up, and for an ordinary step.
constexpr Duration kLoading = 500ms;
constexpr Duration kStep = 20ms;
constinit std::atomic<bool> has_asked{false};
constinit std::atomic<bool> has_heard{false};

Error unreachable(std::string reason) { return {FOREBAY_CONNECT_FAILED, std::move(reason)}; }

Error no_reply() { return unreachable(text("no reply in {}", describe(kReplyTimeout))); }

Error failure_of(httplib::Error error, int tls_verdict) {
  const std::string tls_failure = take_tls_failure();
  if (tls_verdict != X509_V_OK) {
    return unreachable(text("its certificate is refused: {}; see discovery_ca_file",
                            X509_verify_cert_error_string(tls_verdict)));
  }
  if (error == httplib::Error::Connection || error == httplib::Error::ConnectionTimeout) {
    return unreachable("cannot connect");
  }
  const bool in_handshake = error == httplib::Error::SSLConnection;
  return unreachable(text("{}{}{}",
                          in_handshake ? "the TLS handshake failed" : "the connection broke",
                          tls_failure.empty() ? "" : ": ", tls_failure));
}

void append_bounded(std::string &message, std::string_view piece) {
  if (message.size() + piece.size() > kMostBytes) {
    throw Error(FOREBAY_LIMIT_EXCEEDED, text("its reply is over {} MiB", kMostBytes >> 20));
  }
  message += piece;
}

Json parse_reply(std::string_view written) {
  Json reply = parse_json(written);
  if (!reply.is_object()) {
    throw unreachable("its reply is not etcd's JSON");
  }
  return reply;
}

// A call's failure has its words at the top, and a stream's one level down.
std::string_view complaint_in(const Json &reply) {
  const std::string_view words = text_at(reply, "message");
  return words.empty() ? text_at(member(reply, "error"), "message") : words;
}

} // namespace

Gateway::Gateway(const Settings &settings, const Url &url, Line &line)
    : settings_(settings), line_(line) {
  line_.work(kLoading);
  if (url.tls) {
    auto client = std::make_unique<httplib::SSLClient>(url.address.host, url.address.port);
    // OpenSSL verifies in its place. httplib's own check comes only after the handshake, and lets a
    // common name stand in for the host even where the certificate lists other names.
    client->enable_server_certificate_verification(false);
    secure(client->ssl_context(), settings, url.address.host, tls_verdict_);
    client_ = std::move(client);
  } else {
    client_ = std::make_unique<httplib::ClientImpl>(url.address.host, url.address.port);
  }
  client_->set_keep_alive(true);
  client_->set_tcp_nodelay(true);
  client_->set_decompress(false);
  client_->set_connection_timeout(kReplyTimeout);
  client_->set_write_timeout(kReplyTimeout);
  client_->set_socket_options([this](int socket) { line_.carry(socket); });
}

Gateway::~Gateway() {
  line_.work(kStep);
  client_->stop(); // the destructor alone would leak the TLS session
}

Gateway::End Gateway::post(const char *method, const Json &request, Duration patience,
                           const std::function<bool(std::string_view)> &take) {
  line_.work(has_asked.exchange(true) ? kStep : kLoading);
  httplib::Request http;
  http.method = "POST";
  http.path = text("/v3/{}", method);
  http.body = request.dump(-1, ' ', false, Json::error_handler_t::replace);
  http.set_header("Content-Type", "application/json");
  // Without this, a member cut off from the others would keep a watch open and tell it nothing.
  http.set_header("Grpc-Metadata-Hasleader", "true");
  if (token_ && !token_->empty()) {
    http.set_header("Authorization", *token_);
  }

  httplib::Response response;
  Time heard = std::chrono::steady_clock::now();
  std::string complaint;
  std::exception_ptr thrown; // kept from unwinding through the client
  http.response_handler = [&](const httplib::Response &) {
    if (!has_heard.exchange(true)) {
      Line::renew_exit_hook(); // httplib has just made a static object
    }
    return true;
  };
  http.content_receiver = [&](const char *data, size_t size, uint64_t, uint64_t) {
    try {
      line_.rest();
      heard = std::chrono::steady_clock::now();
      if (response.status == kHttpOk) {
        return take({data, size});
      }
      append_bounded(complaint, {data, size});
      return true;
    } catch (...) {
      thrown = std::current_exception();
      return false;
    }
  };

  take_tls_failure(); // of an earlier connection's end
  client_->set_read_timeout(patience);
  httplib::Error error = httplib::Error::Success;
  const bool whole = client_->send(http, response, error);
  if (thrown) {
    std::rethrow_exception(thrown);
  }
  // Whole or not: etcd may end a refusal with a trailer, which httplib takes for a broken reply.
  if (response.status > 0 && response.status != kHttpOk) {
    const Json reply = parse_json(complaint);
    const std::string_view words = complaint_in(reply);
    throw refusal(words.empty() ? text("HTTP {} {}", response.status, complaint) : words);
  }
  if (whole || error == httplib::Error::Canceled) {
    return End::complete;
  }
  // httplib reports a timeout as it does any other failure to read.
  if (error != httplib::Error::Read || std::chrono::steady_clock::now() - heard < patience * 0.9) {
    throw failure_of(error, tls_verdict_);
  }
  if (response.status != kHttpOk) {
    throw no_reply();
  }
  return End::silence;
}

// Something that is not etcd may echo the request.
Refusal Gateway::refusal(std::string_view words) const {
  const auto quotes = [&](const std::optional<std::string> &secret) {
    return secret && !secret->empty() && words.find(*secret) != std::string_view::npos;
  };
  const bool may_leak = quotes(settings_.discovery_password) || quotes(token_) ||
                        words.find("\"password") != std::string_view::npos;
  if (words.ends_with("user name is empty")) {
    return Refusal("it needs a login; see discovery_user");
  }
  return Refusal(may_leak ? "it refused the request" : printable(words));
}

Json Gateway::exchange(const char *method, const Json &request) {
  std::string body;
  const End end = post(method, request, kReplyTimeout, [&](std::string_view piece) {
    append_bounded(body, piece);
    return true;
  });
  if (end == End::silence) {
    throw no_reply();
  }
  return parse_reply(body);
}

void Gateway::log_in() {
  token_.reset();
  try {
    const Json reply =
        exchange("auth/authenticate", {{"name", settings_.discovery_user.value_or("")},
                                       {"password", settings_.discovery_password.value_or("")}});
    const std::string_view token = text_at(reply, "token");
    if (token.size() > kLongestToken ||
        std::any_of(token.begin(), token.end(), ascii::is_control)) {
      throw unreachable("its token cannot go in a header");
    }
    token_ = token;
  } catch (const Refusal &refused) {
    // So that programs can be given their login before etcd begins to ask for one.
    if (!refused.message.ends_with("authentication is not enabled")) {
      throw;
    }
    token_ = "";
  }
}

Json Gateway::call(const char *method, const Json &request) {
  if (token_) {
    try {
      return exchange(method, request);
    } catch (const Refusal &) {
      // etcd has several ways to say that a token is stale. Any other refusal will come again.
    }
  }
  if (settings_.discovery_user) {
    log_in();
  }
  return exchange(method, request);
}

void Gateway::stream(const char *method, const Json &request, Duration quiet,
                     const std::function<bool(const Json &)> &take) {
  std::string pending;
  bool wanted = true;
  const End end = post(method, request, quiet, [&](std::string_view piece) {
    for (size_t line_end = 0; wanted && (line_end = piece.find('\n')) != std::string_view::npos;) {
      append_bounded(pending, piece.substr(0, line_end));
      piece.remove_prefix(line_end + 1);
      const Json message = parse_reply(std::exchange(pending, {}));
      if (message.contains("error")) {
        throw refusal(complaint_in(message));
      }
      wanted = take(member(message, "result"));
    }
    append_bounded(pending, piece);
    return wanted;
  });
  if (wanted && end == End::complete) {
    throw unreachable("it ended the watch");
  }
}

} // namespace forebay::cluster::etcd
