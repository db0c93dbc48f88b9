#pragma once

#include "cluster/settings.h"

#include <openssl/ssl.h>

namespace forebay::cluster::etcd {

// Makes handshakes fail unless the server's certificate is trusted and is for `host`, and loads our
// own. Each handshake leaves an X509_V_ code in `verdict`. Throws FOREBAY_INVALID_ARGUMENT.
void secure(SSL_CTX *context, const Settings &settings, const std::string &host, int &verdict);

// The cause of this thread's last failure in OpenSSL, which is then forgotten. Perhaps empty.
std::string take_tls_failure();

} // namespace forebay::cluster::etcd
