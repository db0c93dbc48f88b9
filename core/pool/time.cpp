#include "pool/time.h"

#include "pool/text.h"

namespace forebay {

std::string describe(Duration span) {
  if (span < std::chrono::seconds(1)) {
    return text("{} ms", std::chrono::round<std::chrono::milliseconds>(span).count());
  }
  return text("{:g} s", static_cast<double>(span / std::chrono::milliseconds(100)) / 10);
}

} // namespace forebay
