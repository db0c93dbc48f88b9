#include "cluster/etcd/urls.h"

#include "pool/ascii.h"
#include "pool/error.h"
#include "pool/text.h"

namespace forebay::cluster::etcd {
namespace {

constexpr uint16_t kClientPort = 2379;
constexpr size_t kMostUrls = 32;

Url parse_url(std::string_view written, size_t position, bool has_tls_files) {
  // It is never quoted, since a URL may hold a password.
  const auto refuse = [&](std::string_view reason) {
    return Error(FOREBAY_INVALID_ARGUMENT,
                 text("address {} of discovery_url {}", position, reason));
  };
  if (written.find('@') != std::string_view::npos) {
    throw refuse("holds a login; use discovery_user and discovery_password");
  }
  bool tls = has_tls_files;
  if (const size_t end = written.find("://"); end != std::string_view::npos) {
    const std::string scheme = ascii::lower(written.substr(0, end));
    if (scheme != "http" && scheme != "https") {
      throw refuse("must begin with http:// or https://");
    }
    tls = scheme == "https";
    written.remove_prefix(end + 3);
  }
  if (has_tls_files && !tls) {
    throw refuse("begins with http://, so it would not use the certificates given; use https://");
  }
  if (written.ends_with('/')) {
    written.remove_suffix(1);
  }
  const std::optional<Address> address = parse_authority(written, kClientPort);
  if (!address) {
    throw refuse("must look like http://host:2379, with no path");
  }
  return {tls, *address};
}

} // namespace

std::optional<Address> parse_authority(std::string_view written, uint16_t default_port) {
  const bool has_port = written.find(':') != std::string_view::npos && !written.ends_with(']');
  return has_port ? parse_address(written) : parse_address(text("{}:{}", written, default_port));
}

std::vector<Url> urls_of(const Settings &settings) {
  const bool has_tls_files = settings.discovery_ca_file || settings.discovery_cert_file;
  std::vector<Url> urls;
  for (std::string_view rest : settings.discovery_url) {
    while (!rest.empty()) {
      const size_t end = std::min(rest.find(','), rest.size());
      const std::string_view written = ascii::trim(rest.substr(0, end));
      rest.remove_prefix(std::min(end + 1, rest.size()));
      if (written.empty()) {
        continue;
      }
      if (urls.size() == kMostUrls) {
        throw Error(FOREBAY_INVALID_ARGUMENT,
                    text("discovery_url may have at most {} addresses", kMostUrls));
      }
      urls.push_back(parse_url(written, urls.size() + 1, has_tls_files));
    }
  }
  if (urls.empty()) {
    throw Error(FOREBAY_INVALID_ARGUMENT,
                "this discovery needs discovery_url: etcd's address, such as http://host:2379");
  }
  return urls;
}

std::string to_text(const Url &url) {
  return text("{}://{}", url.tls ? "https" : "http", cluster::to_text(url.address));
}

} // namespace forebay::cluster::etcd
