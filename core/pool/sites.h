#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace forebay::pool {

// Places in programs that borrow, numbered so that a borrow can note its own in one store.
// 0 is no place, and is also what a full table gives.
uint32_t register_site(std::string_view place);
std::string site_name(uint32_t site);

} // namespace forebay::pool
