#include "cluster/address.h"

#include "pool/ascii.h"
#include "pool/error.h"
#include "pool/text.h"

#include <netdb.h>

#include <array>
#include <charconv>
#include <memory>
#include <set>

namespace forebay::cluster {
namespace {

constexpr size_t kLongestHost = 253;

// Gives getaddrinfo's status.
int look_up(const std::string &host, int flags, std::set<std::string> &numbers) {
  const addrinfo hints{.ai_flags = flags, .ai_socktype = SOCK_STREAM};
  addrinfo *first = nullptr;
  const int status = ::getaddrinfo(host.c_str(), nullptr, &hints, &first);
  const std::unique_ptr<addrinfo, void (*)(addrinfo *)> owned(first, ::freeaddrinfo);
  for (const addrinfo *entry = first; entry != nullptr; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> number{};
    if (::getnameinfo(entry->ai_addr, entry->ai_addrlen, number.data(), number.size(), nullptr, 0,
                      NI_NUMERICHOST) == 0) {
      numbers.insert(number.data());
    }
  }
  return status;
}

std::optional<std::string> as_number(const std::string &host) {
  std::set<std::string> numbers;
  look_up(host, AI_NUMERICHOST, numbers);
  return numbers.empty() ? std::nullopt : std::optional(*numbers.begin());
}

bool is_made_of(std::string_view host, std::string_view signs) {
  return !host.empty() && host.size() <= kLongestHost && std::ranges::all_of(host, [&](char c) {
    return ascii::is_letter(c) || ascii::is_digit(c) || signs.find(c) != std::string_view::npos;
  });
}

} // namespace

std::optional<Address> parse_address(std::string_view written) {
  written = ascii::trim(written);
  const size_t colon = written.rfind(':');
  if (colon == std::string_view::npos) {
    return std::nullopt;
  }
  uint16_t port = 0;
  const char *end = written.data() + written.size();
  const auto [rest, failure] = std::from_chars(written.data() + colon + 1, end, port);
  std::string_view host = written.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  host = bracketed ? host.substr(1, host.size() - 2) : host;
  if (failure != std::errc() || rest != end || port == 0 ||
      !is_made_of(host, bracketed ? ".-_:%" : ".-_")) {
    return std::nullopt;
  }
  if (const auto number = as_number(std::string(host))) {
    return Address{*number, port};
  }
  return bracketed ? std::nullopt : std::optional(Address{ascii::lower(host), port});
}

std::string to_text(const Address &address) {
  const bool has_colons = address.host.find(':') != std::string::npos;
  return has_colons ? text("[{}]:{}", address.host, address.port)
                    : text("{}:{}", address.host, address.port);
}

bool is_numeric(const std::string &host) { return as_number(host).has_value(); }

std::vector<std::string> resolve(const std::string &host) {
  std::set<std::string> numbers;
  if (const int status = look_up(host, 0, numbers); status != 0) {
    throw Error(FOREBAY_CONNECT_FAILED,
                text("the name {} cannot be resolved: {}", host, ::gai_strerror(status)));
  }
  return {numbers.begin(), numbers.end()};
}

} // namespace forebay::cluster
