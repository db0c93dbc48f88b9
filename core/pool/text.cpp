#define FMT_HEADER_ONLY
#include "pool/text.h"

namespace forebay {

std::string vtext(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

} // namespace forebay
