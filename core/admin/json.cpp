#include "admin/json.h"

#include "manager/messages.h"
#include "pool/text.h"

namespace forebay::admin {
namespace {

// Copying and writing a value recurse.
constexpr int kDeepest = 8;

} // namespace

std::string to_text(const Json &value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json parse_object(std::string_view written) {
  const auto bound_depth = [](int depth, Json::parse_event_t, Json &) {
    return depth <= kDeepest ? true : throw manager::invalid("the body is nested too deeply");
  };
  Json value = Json::parse(written, bound_depth, false);
  if (!value.is_object()) {
    throw manager::invalid("the body must be a JSON object, in UTF-8");
  }
  return value;
}

std::string text_in(const Json &object, const std::string &key) {
  const Json value = object.value(key, Json(""));
  return value.is_string() ? value.get<std::string>()
                           : throw manager::invalid(text("`{}` must be text", key));
}

Json object_in(const Json &object, const std::string &key) {
  Json value = object.value(key, Json::object());
  return value.is_object() ? value : throw manager::invalid(text("`{}` must be an object", key));
}

} // namespace forebay::admin
