#pragma once

#include <nlohmann/json.hpp>

namespace forebay::admin {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8, which a driver's message may have, are replaced.
std::string to_text(const Json &value);

// For text from outside. Throws FOREBAY_INVALID_ARGUMENT, which quotes none of it.
Json parse_object(std::string_view written);

// Empty if it is missing. Throws FOREBAY_INVALID_ARGUMENT if it is of another type.
std::string text_in(const Json &object, const std::string &key);
Json object_in(const Json &object, const std::string &key);

} // namespace forebay::admin
