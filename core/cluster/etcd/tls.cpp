#include "cluster/etcd/tls.h"

#include "pool/error.h"
#include "pool/text.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>

#include <system_error>

namespace forebay::cluster::etcd {
namespace {

// The path is not quoted, in case it is the key itself.
void require(int succeeded, std::string_view what) {
  if (succeeded != 1) {
    throw Error(FOREBAY_INVALID_ARGUMENT, text("cannot use {}: {}", what, take_tls_failure()));
  }
}

int verify_and_record(X509_STORE_CTX *chain, void *verdict) {
  const bool trusted = X509_verify_cert(chain) == 1;
  *static_cast<int *>(verdict) = X509_STORE_CTX_get_error(chain);
  return trusted ? 1 : 0;
}

} // namespace

std::string take_tls_failure() {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) {
    return std::generic_category().message(ERR_GET_REASON(code));
  }
  // httplib's own tidying up after a failed handshake is no cause.
  const bool is_cause = code != 0 && ERR_GET_REASON(code) != SSL_R_SHUTDOWN_WHILE_IN_INIT;
  const char *reason = is_cause ? ERR_reason_error_string(code) : nullptr;
  return reason != nullptr ? reason : "";
}

void secure(SSL_CTX *context, const Settings &settings, const std::string &host, int &verdict) {
  require(context != nullptr ? 1 : 0, "TLS");
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_cert_verify_callback(context, verify_and_record, &verdict);
  X509_VERIFY_PARAM *expected = SSL_CTX_get0_param(context);
  X509_VERIFY_PARAM_set_hostflags(expected, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  require(is_numeric(host) ? X509_VERIFY_PARAM_set1_ip_asc(expected, host.c_str())
                           : X509_VERIFY_PARAM_set1_host(expected, host.c_str(), host.size()),
          "discovery_url with TLS");
  if (const auto &authorities = settings.discovery_ca_file) {
    require(SSL_CTX_load_verify_locations(context, authorities->c_str(), nullptr),
            "discovery_ca_file");
  } else {
    require(SSL_CTX_set_default_verify_paths(context), "the system's certificate authorities");
  }
  if (const auto &certificate = settings.discovery_cert_file) {
    // OpenSSL would ask the terminal for an encrypted key's passphrase.
    SSL_CTX_set_default_passwd_cb(context, [](char *, int, int, void *) { return -1; });
    require(SSL_CTX_use_certificate_chain_file(context, certificate->c_str()),
            "discovery_cert_file");
    const std::string key = settings.discovery_key_file.value_or(*certificate);
    const char *const what = "discovery_key_file, which must be the certificate's unencrypted key";
    require(SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM), what);
    require(SSL_CTX_check_private_key(context), what);
  }
}

} // namespace forebay::cluster::etcd
