#include "admin/listener/settings.h"

#include "manager/file/document.h"
#include "manager/messages.h"
#include "pool/ascii.h"
#include "pool/text.h"

#include <fcntl.h>
#include <openssl/crypto.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <filesystem>

namespace forebay::admin {
namespace {

using manager::invalid;

constexpr size_t kLongestToken = 1024;

// httplib would decode a "%" in a header.
std::string checked_token(std::string_view written, const char *option) {
  written = ascii::trim(written.starts_with("\xEF\xBB\xBF") ? written.substr(3) : written);
  if (written.empty() || written.size() > kLongestToken ||
      std::ranges::any_of(written, [](char c) { return c <= ' ' || c > '~' || c == '%'; })) {
    throw invalid(
        text("`{}` must give 1 to {} ASCII letters, digits and signs, with no space or %; "
             "leave it out to have one generated",
             option, kLongestToken));
  }
  return std::string(written);
}

// Whole or not at all, so that workers that start together all read the same one.
void write_token_file(const std::string &path) {
  const std::string token = generate_token();
  std::string draft = path + ".XXXXXX";
  const int file = ::mkostemp(draft.data(), O_CLOEXEC);
  const bool written = file >= 0 &&
                       ::write(file, token.data(), token.size()) == std::ssize(token) &&
                       (::link(draft.c_str(), path.c_str()) == 0 || errno == EEXIST);
  const int cause = errno;
  if (file >= 0) {
    ::close(file);
    ::unlink(draft.c_str());
  }
  if (!written) {
    throw invalid(text("`token_file` {} cannot be written: {}", path,
                       std::generic_category().message(cause)));
  }
}

std::string token_in_file(const std::string &path) {
  if (::access(path.c_str(), F_OK) != 0) {
    write_token_file(path);
  }
  return checked_token(manager::read_document(path), "token_file");
}

void read_address(Settings &settings, std::string written) {
  written = ascii::lower(ascii::trim(written));
  settings.is_off = written == "off";
  if (settings.is_off) {
    return;
  }
  const size_t colon = written.rfind(':');
  const std::string host =
      colon == std::string::npos || colon == 0 ? "127.0.0.1" : written.substr(0, colon);
  const std::string port = written.substr(colon + 1);
  const auto address = cluster::parse_address(host + ':' + (port == "0" ? "1" : port));
  if (!address) {
    throw invalid("`listen` must be an address such as \"127.0.0.1:9090\" or \"[::1]:9090\", or a "
                  "port alone; port 0 takes any that is free");
  }
  settings.hosts.push_back(address->host);
  settings.address = {cluster::resolve(address->host).front(),
                      port == "0" ? uint16_t{0} : address->port};
}

// Without its port.
std::optional<std::string> host_in(std::string_view written) {
  auto address = cluster::parse_address(written);
  address = address ? address : cluster::parse_address(std::string(ascii::trim(written)) + ":80");
  return address ? std::optional(address->host) : std::nullopt;
}

bool is_loopback(const std::string &numeric) {
  return numeric.starts_with("127.") || numeric == "::1";
}

void read_option(Settings &settings, const std::string &name, const std::string &value) {
  if (name == "listen") {
    read_address(settings, value);
  } else if (name == "hosts") {
    const auto host = host_in(value);
    settings.hosts.push_back(
        host ? *host : throw invalid("each of `hosts` must be a name such as \"app.internal\""));
  } else if (name != "token" && name != "token_file") {
    throw invalid("the listener's options are `listen`, `token`, `token_file` and `hosts`");
  } else if (!settings.token.empty()) {
    throw invalid("give one `token` or one `token_file`, not both");
  } else if (name == "token") {
    settings.token = checked_token(value, "token");
  } else {
    settings.token = token_in_file(std::filesystem::path(settings.file).parent_path() / value);
  }
}

// The environment overrides a file, but only fills in for a program.
std::vector<manager::Assignment> with_environment(std::span<const manager::Assignment> written,
                                                  bool overrides) {
  std::vector<manager::Assignment> options(written.begin(), written.end());
  for (const auto &[variable, name] :
       {std::pair("FOREBAY_ADMIN_TOKEN", "token"), {"FOREBAY_ADMIN_LISTEN", "listen"}}) {
    const char *value = std::getenv(variable);
    const auto is_rival = [prefix = name](const manager::Assignment &option) {
      return option.value && manager::canonical(option.name).starts_with(prefix);
    };
    if (value != nullptr && *value != '\0' &&
        (overrides || std::ranges::none_of(options, is_rival))) {
      std::erase_if(options, is_rival);
      options.insert(options.begin(), {name, value, variable});
    }
  }
  return options;
}

} // namespace

Settings read_settings(std::span<const manager::Assignment> options, const std::string &file) {
  Settings settings{.address = {"127.0.0.1", 9090}, .hosts = {"localhost"}, .file = file};
  for (const manager::Assignment &option : with_environment(options, !file.empty())) {
    if (option.value && !settings.is_off) {
      manager::at_place(option.place, [&] {
        read_option(settings, manager::canonical(option.name), *option.value);
      });
    }
  }
  std::array<char, HOST_NAME_MAX + 1> own_name{};
  if (!is_loopback(settings.address.host) && ::gethostname(own_name.data(), own_name.size()) == 0) {
    settings.hosts.push_back(ascii::lower(own_name.data()));
  }
  return settings;
}

std::string generate_token() {
  std::array<uint64_t, 3> bits{};
  if (::getentropy(bits.data(), sizeof bits) != 0) {
    throw Error(FOREBAY_INTERNAL_ERROR, "the system gives no random bytes, so give a `token`");
  }
  return text("{:016x}{:016x}{:016x}", bits[0], bits[1], bits[2]);
}

bool is_same_token(std::string_view given, std::string_view token) {
  return given.size() == token.size() &&
         CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0;
}

bool is_own_host(const Settings &settings, std::string_view header) {
  const auto host = host_in(header);
  if (!host || std::ranges::find(settings.hosts, *host) != settings.hosts.end()) {
    return host.has_value();
  }
  return cluster::is_numeric(*host) && (is_loopback(*host) || !is_loopback(settings.address.host));
}

} // namespace forebay::admin
