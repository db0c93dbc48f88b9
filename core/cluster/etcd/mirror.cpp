#include "cluster/etcd/mirror.h"

#include "pool/text.h"

#include <openssl/evp.h>

#include <charconv>

namespace forebay::cluster::etcd {
namespace {

Error malformed() { return {FOREBAY_CONNECT_FAILED, "its reply is not one of etcd's version 3"}; }

const unsigned char *bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char *>(text.data());
}

std::string to_base64(std::string_view plain) {
  std::string coded((plain.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char *>(coded.data()), bytes_of(plain),
                  static_cast<int>(plain.size()));
  return coded;
}

std::string from_base64(std::string_view coded) {
  std::string plain(coded.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char *>(plain.data()), bytes_of(coded),
                                   static_cast<int>(coded.size()));
  const int padding = coded.ends_with("==") ? 2 : coded.ends_with('=') ? 1 : 0;
  if (size < padding) {
    throw malformed();
  }
  plain.resize(size - padding);
  return plain;
}

// The prefix ends with a slash, so the first key past it ends with the next character.
Json range_of(const std::string &prefix) {
  std::string end = prefix;
  ++end.back();
  return {{"key", to_base64(prefix)}, {"range_end", to_base64(end)}};
}

// 64-bit numbers come as text.
uint64_t revision_of(const Json &reply) {
  const std::string_view digits = text_at(member(reply, "header"), "revision");
  uint64_t revision = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), revision).ec != std::errc()) {
    throw malformed();
  }
  return revision;
}

std::string key_of(const Json &entry) { return from_base64(text_at(entry, "key")); }

void store(Keys &keys, const Json &entry) {
  keys.put(key_of(entry), from_base64(text_at(entry, "value")));
}

} // namespace

void mirror(Gateway &gateway, const std::string &prefix, Duration quiet,
            const std::function<void(const Keys &)> &show) {
  Keys keys;
  Json watch = range_of(prefix);
  {
    Json range = range_of(prefix);
    range["limit"] = kMostKeys + 1;
    // This read goes through etcd's leader, so a member that has fallen behind cannot take us back.
    const Json reply = gateway.call("kv/range", range);
    watch["start_revision"] = std::to_string(revision_of(reply) + 1);
    for (const Json &entry : member(reply, "kvs")) {
      store(keys, entry);
    }
  }
  show(keys);

  gateway.stream("watch", {{"create_request", watch}}, quiet, [&](const Json &result) {
    if (result.contains("compact_revision")) {
      return false;
    }
    if (result.contains("canceled")) {
      throw Refusal(
          text("it cancelled the watch: {}", printable(text_at(result, "cancel_reason"))));
    }
    // A message holds whole transactions, so no half-made list is shown.
    for (const Json &event : member(result, "events")) {
      if (text_at(event, "type") == "DELETE") {
        keys.erase(key_of(member(event, "kv")));
      } else {
        store(keys, member(event, "kv"));
      }
    }
    show(keys);
    return true;
  });
}

} // namespace forebay::cluster::etcd
