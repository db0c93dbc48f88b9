#pragma once

#include "cluster/etcd/json.h"
#include "cluster/etcd/line.h"
#include "cluster/etcd/urls.h"
#include "pool/error.h"

#include <functional>
#include <memory>

namespace httplib {
class ClientImpl;
}

namespace forebay::cluster::etcd {

// etcd itself said no, as it does to a token that has expired.
struct Refusal : Error {
  explicit Refusal(std::string reason) : Error(FOREBAY_CONNECT_FAILED, std::move(reason)) {}
};

// Calls to one member's JSON gateway. They throw Error, with a message that does not name it.
class Gateway {
public:
  Gateway(const Settings &settings, const Url &url, Line &line);
  Gateway(const Gateway &) = delete;
  Gateway &operator=(const Gateway &) = delete;
  ~Gateway();

  // Logs in first if need be, and again if etcd no longer takes the token.
  Json call(const char *method, const Json &request);
  // Gives each message to `take`, until that returns false or etcd has been silent for `quiet`.
  void stream(const char *method, const Json &request, Duration quiet,
              const std::function<bool(const Json &)> &take);

private:
  enum class End { complete, silence };
  // Gives the body of a successful reply to `take`, piece by piece.
  End post(const char *method, const Json &request, Duration patience,
           const std::function<bool(std::string_view)> &take);
  Json exchange(const char *method, const Json &request);
  void log_in();
  Refusal refusal(std::string_view words) const;

  const Settings &settings_;
  Line &line_;
  std::unique_ptr<httplib::ClientImpl> client_;
  int tls_verdict_ = 0;
  std::optional<std::string> token_; // empty if etcd has no logins
};

} // namespace forebay::cluster::etcd
