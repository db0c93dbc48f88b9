#include "odbc/link/input.h"

#include "odbc/link/decimal.h"
#include "odbc/link/dialect.h"
#include "odbc/link/temporal.h"
#include "pool/error.h"
#include "pool/text.h"

#include <algorithm>
#include <clocale>
#include <cwchar>

namespace forebay::odbc {
namespace {

bool is_decimal(std::string_view text) { return is_special_decimal(text) || Decimal::parse(text); }

// Null if the value is well formed.
const char *flaw_in(const forebay_value &value) {
  switch (value.type) {
  case FOREBAY_TEXT:
    return is_utf8(data_of(value)) ? nullptr : "the text is not UTF-8; pass it as bytes";
  case FOREBAY_DECIMAL:
    return is_decimal(data_of(value)) ? nullptr : "a decimal must be digits, such as -12.50";
  case FOREBAY_UUID:
    return is_uuid(data_of(value)) ? nullptr
                                   : "a UUID must be in lower case, with its four hyphens";
  case FOREBAY_BOOLEAN:
    return value.integer == 0 || value.integer == 1 ? nullptr : "a boolean must be 0 or 1";
  case FOREBAY_DATE:
  case FOREBAY_TIMESTAMP:
  case FOREBAY_INSTANT:
    return in_calendar(value) ? nullptr : "its year is outside 1 to 9999";
  default:
    return nullptr;
  }
}

void check_parameter(const forebay_value &value, size_t number, const Dialect &dialect) {
  if (value.type < FOREBAY_NULL || value.type > FOREBAY_UUID)
    throw Error(FOREBAY_INVALID_ARGUMENT,
                text("parameter {} has the unknown type {}", number, value.type));
  if (has_data(value.type) && value.data == nullptr && value.size != 0)
    throw Error(FOREBAY_INVALID_ARGUMENT, text("parameter {} has a size but no data", number));
  if (has_data(value.type) && value.size > kLongestInput)
    throw Error(FOREBAY_LIMIT_EXCEEDED, text("parameter {} has {} bytes; the limit is {}", number,
                                             value.size, kLongestInput));
  const char *reason = flaw_in(value);
  if (reason == nullptr)
    reason = dialect.refusal(value);
  if (reason != nullptr)
    throw Error(FOREBAY_DATA_ERROR, text("parameter {}: {}", number, reason));
}

} // namespace

bool is_utf8(std::string_view text) {
  constexpr wchar_t kLastCodePoint = 0x10FFFF;
  unsigned char bits = 0;
  for (const char byte : text)
    bits |= static_cast<unsigned char>(byte);
  if (bits < 0x80)
    return true;
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (utf8 == nullptr)
    throw Error(FOREBAY_INTERNAL_ERROR, "the C library has no C.UTF-8 locale");
  const locale_t before = uselocale(utf8);
  bool valid = true;
  // The C library stops at a NUL. It keeps a cut character in `state`, but only given an output.
  for (std::mbstate_t state{}; valid && !text.empty();) {
    std::array<wchar_t, 256> decoded;
    const char *next = text.data();
    const std::string_view part = text.substr(0, decoded.size());
    const size_t count = mbsnrtowcs(decoded.data(), &next, part.size(), decoded.size(), &state);
    valid = count != size_t(-1) && std::all_of(decoded.begin(), decoded.begin() + count,
                                               [](wchar_t code) { return code <= kLastCodePoint; });
    text.remove_prefix(next == nullptr ? part.find('\0') + 1 : part.size());
    valid = valid && (!text.empty() || std::mbsinit(&state) != 0);
  }
  uselocale(before);
  return valid;
}

bool is_uuid(std::string_view text) {
  constexpr std::string_view kPattern = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return std::ranges::equal(text, kPattern, [](char given, char wanted) {
    return wanted == '-' ? given == '-'
                         : (given >= '0' && given <= '9') || (given >= 'a' && given <= 'f');
  });
}

void check_sql(std::string_view sql) {
  if (sql.size() > kLongestInput)
    throw Error(FOREBAY_LIMIT_EXCEEDED,
                text("the SQL has {} bytes; the limit is {}", sql.size(), kLongestInput));
  if (sql.find('\0') != std::string_view::npos)
    throw Error(FOREBAY_INVALID_ARGUMENT,
                "the SQL holds a NUL, where a driver would cut it; pass the value as a parameter");
  if (!is_utf8(sql))
    throw Error(FOREBAY_INVALID_ARGUMENT, "the SQL is not UTF-8");
}

void check_parameters(Parameters parameters, const Dialect &dialect) {
  if (parameters.size() > kMostParameters)
    throw Error(FOREBAY_LIMIT_EXCEEDED, text("the statement has {} parameters; the limit is {}",
                                             parameters.size(), kMostParameters));
  for (size_t index = 0; index < parameters.size(); ++index)
    check_parameter(parameters[index], index + 1, dialect);
}

void refuse_parameter_count(size_t markers, size_t given, std::string_view advice) {
  throw Error(FOREBAY_INVALID_ARGUMENT,
              text("the SQL has {} parameter marker{} (?), but {} parameter{} given{}", markers,
                   markers == 1 ? "" : "s", given, given == 1 ? " was" : "s were", advice),
              "07002");
}

} // namespace forebay::odbc
