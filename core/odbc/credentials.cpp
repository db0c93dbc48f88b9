#include "odbc/credentials.h"

#include "pool/error.h"
#include "pool/text.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <system_error>

namespace forebay::odbc {
namespace {

constexpr size_t kLongestPasswordFile = 16384;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
// Shorter ones turn up in any text by chance, and masking them there would give them away.
constexpr size_t kShortestMasked = 4;

Error bad_file(const std::string &path, std::string_view fault) {
  return {FOREBAY_INVALID_ARGUMENT, text("`password_file` {} {}", path, fault)};
}

// Reads one byte past the limit, to tell a file that is too long.
std::string read_head(const std::string &path) {
  std::string head(kLongestPasswordFile + 1, '\0');
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  const ssize_t size = file < 0 ? -1 : ::read(file, head.data(), head.size());
  const int fault = errno;
  if (file >= 0) {
    ::close(file);
  }
  if (size < 0) {
    throw bad_file(path, "cannot be read: " + std::generic_category().message(fault));
  }
  head.resize(size);
  return head;
}

void refuse_nul(const std::optional<std::string> &value, std::string_view name) {
  if (value && value->find('\0') != std::string::npos) {
    throw Error(
        FOREBAY_INVALID_ARGUMENT,
        text("the {} holds a NUL character, which ODBC cannot carry; write it in UTF-8", name));
  }
}

} // namespace

std::string read_password_file(const std::string &path) {
  std::string password = read_head(path);
  if (password.size() > kLongestPasswordFile) {
    throw bad_file(path, text("is longer than {} bytes", kLongestPasswordFile));
  }
  if (password.starts_with(kByteOrderMark)) {
    password.erase(0, kByteOrderMark.size());
  }
  password.erase(password.find_last_not_of("\r\n") + 1);
  return password;
}

Credentials credentials_for(const Settings &settings, const pool::Order &order) {
  Credentials credentials{settings.user, settings.password};
  if (order.login) {
    credentials = {order.login->user, order.login->password, true};
  } else if (settings.password_file) {
    credentials.password = read_password_file(*settings.password_file);
  }
  refuse_nul(credentials.user, "user name");
  refuse_nul(credentials.password, "password");
  return credentials;
}

std::string without_secret(std::string message, const std::optional<std::string> &password) {
  if (password && password->size() >= kShortestMasked) {
    constexpr std::string_view kMask = "***";
    for (size_t at = message.find(*password); at != std::string::npos;
         at = message.find(*password, at + kMask.size())) {
      message.replace(at, password->size(), kMask);
    }
  }
  return message;
}

} // namespace forebay::odbc
