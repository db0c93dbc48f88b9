#pragma once

#include <nlohmann/json.hpp>

#include <string_view>

namespace forebay::cluster::etcd {

using Json = nlohmann::json;

// These take whatever another program wrote. None throws, or copies a value, which would recurse.

inline Json parse_json(std::string_view written) { return Json::parse(written, nullptr, false); }

// Null if there is no such member.
inline const Json &member(const Json &object, const char *name) {
  static const auto *const absent = new Json;
  const auto found = object.find(name);
  return found == object.end() ? *absent : *found;
}

// Empty if there is no such text.
inline std::string_view text_at(const Json &object, const char *name) {
  const auto *found = member(object, name).get_ptr<const std::string *>();
  return found != nullptr ? *found : std::string_view();
}

} // namespace forebay::cluster::etcd
