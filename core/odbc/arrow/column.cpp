#include "odbc/arrow/column.h"

#include "odbc/link/decimal.h"
#include "odbc/link/input.h"
#include "odbc/link/temporal.h"
#include "pool/error.h"
#include "pool/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace forebay::odbc::arrow {
namespace {

struct Type {
  std::string_view format;
  std::string_view plural;
};

// In the order of forebay_value's types.
constexpr std::array<Type, 13> kTypes{{{"n", "NULLs"},
                                       {"l", "integers"},
                                       {"g", "floats"},
                                       {"b", "booleans"},
                                       {"U", "text"},
                                       {"Z", "bytes"},
                                       {"d:", "decimals"},
                                       {"tdD", "dates"},
                                       {"ttu", "times"},
                                       {"tsu:", "timestamps"},
                                       {"tsu:UTC", "timestamps with a zone"},
                                       {"L", "integers"},
                                       {"U", "UUIDs"}}};

constexpr int64_t kDigitsIn128Bits = 38;
constexpr int64_t kDigitsIn256Bits = 76;

// Writes the number times ten to the `scale`, in two's complement.
void write_scaled(const Decimal &number, int64_t scale, std::span<char> out) {
  static_assert(std::endian::native == std::endian::little);
  std::array<uint32_t, 8> limbs{};
  const std::span used(limbs.data(), out.size() / sizeof(uint32_t));
  const auto multiply_and_add = [&](uint64_t factor, uint64_t carry) {
    for (uint32_t &limb : used) {
      carry += limb * factor;
      limb = static_cast<uint32_t>(carry);
      carry >>= 32U;
    }
  };
  for (const char digit : number.digits) {
    multiply_and_add(10, digit - '0');
  }
  for (int64_t zeros = number.exponent + scale; zeros > 0; --zeros) {
    multiply_and_add(10, 0);
  }
  if (number.negative) {
    std::ranges::transform(used, used.begin(), [](uint32_t limb) { return ~limb; });
    multiply_and_add(1, 1);
  }
  std::memcpy(out.data(), limbs.data(), out.size());
}

} // namespace

Column::Column(const forebay_column &described, size_t expected_rows)
    : name_(described.name), described_(described) {
  if (!is_utf8(name_)) {
    refuse("a name that is not UTF-8; give it another with AS");
  }
  // Growing copies, and touches new pages. Room that stays unused costs only addresses.
  constexpr size_t kGuessedBytes = 32;
  slots_.reserve(expected_rows + 1);
  bytes_.reserve(has_data(described.type) ? expected_rows * kGuessedBytes : 0);
}

void Column::refuse(std::string_view what) const {
  throw Error(FOREBAY_DATA_ERROR, text("for Arrow, column \"{}\" has {}", name_, what));
}

void Column::append(const forebay_value *values, size_t count, size_t stride) {
  const size_t first = size();
  slots_.resize(slots_.size() + count);
  for (size_t index = 0; index < count; ++index) {
    const forebay_value &value = values[index * stride];
    const size_t row = first + index;
    if (type_ == FOREBAY_NULL) {
      type_ = value.type;
    }
    int64_t slot = value.integer;
    if (value.type == FOREBAY_NULL) {
      slot = slot_for_null(row);
    } else if (value.type != type_) {
      slot = slot_for_other_type(value, row);
    } else if (type_ == FOREBAY_FLOAT) {
      slot = std::bit_cast<int64_t>(value.real);
    } else if (has_data(type_)) {
      slot = static_cast<int64_t>(bytes_.append(data_of(value)).size());
    }
    slots_[row + 1] = slot;
  }
}

int64_t Column::slot_for_null(size_t row) {
  validity_.resize(row / 8 + 1, UINT8_MAX);
  validity_.back() &= ~(1U << (row % 8));
  ++null_count_;
  return static_cast<int64_t>(bytes_.size());
}

int64_t Column::slot_for_other_type(const forebay_value &value, size_t row) {
  const auto mixes = [&](int32_t one, int32_t other) {
    return (type_ == one && value.type == other) || (type_ == other && value.type == one);
  };
  if (mixes(FOREBAY_INTEGER, FOREBAY_UNSIGNED)) {
    return value.integer;
  }
  if (!mixes(FOREBAY_INTEGER, FOREBAY_FLOAT)) {
    refuse(text("both {} and {}; cast it to one type", kTypes.at(type_).plural,
                kTypes.at(value.type).plural));
  }
  if (type_ == FOREBAY_FLOAT) {
    return as_float(value.integer);
  }
  type_ = FOREBAY_FLOAT;
  for (int64_t &slot : std::span(slots_).subspan(1, row)) {
    slot = as_float(slot);
  }
  return std::bit_cast<int64_t>(value.real);
}

int64_t Column::as_float(int64_t integer) const {
  constexpr int64_t kLargestExact = int64_t{1} << 53U;
  if (integer > kLargestExact || integer < -kLargestExact) {
    refuse("both floats and integers that a float may round; cast it to one type");
  }
  return std::bit_cast<int64_t>(static_cast<double>(integer));
}

void Column::finish() {
  if (type_ == FOREBAY_NULL || described_.type == FOREBAY_UNSIGNED) {
    type_ = described_.type;
  }
  format_ = kTypes.at(type_).format;
  if (null_count_ != 0) {
    validity_.resize(size() / 8 + 1, UINT8_MAX);
  }
  switch (type_) {
  case FOREBAY_TEXT:
    return check_text();
  case FOREBAY_TIME:
    return check_times();
  case FOREBAY_BOOLEAN:
    return pack_booleans();
  case FOREBAY_DATE:
    return pack_dates();
  case FOREBAY_DECIMAL:
    return pack_decimals();
  default:
    return;
  }
}

// Readers of Arrow take this on trust.
void Column::check_text() const {
  const auto splits_character = [&](int64_t offset) {
    return (static_cast<uint8_t>(bytes_[offset]) & 0xC0U) == 0x80U;
  };
  if (!is_utf8(bytes_) || std::ranges::any_of(slots_, splits_character)) {
    refuse("text that is not UTF-8; cast it to a binary type");
  }
}

void Column::check_times() const {
  if (std::ranges::any_of(slots_, [](int64_t time) { return time < 0 || time >= kMicrosPerDay; })) {
    refuse("a time outside 00:00 to 23:59:59.999999; cast it to text");
  }
}

void Column::pack_booleans() {
  packed_.resize(size() / 8 + 1);
  for (size_t row = 0; row < size(); ++row) {
    packed_[row / 8] = static_cast<char>(packed_[row / 8] | (slots_[row + 1] << (row % 8)));
  }
}

void Column::pack_dates() {
  packed_.resize((size() + 1) * sizeof(int32_t));
  for (size_t row = 0; row < size(); ++row) {
    const auto days = static_cast<int32_t>(slots_[row + 1]);
    std::memcpy(&packed_[row * sizeof days], &days, sizeof days);
  }
}

// As declared, but widened where a value needs it, and kept to 128 bits where the values allow:
// few readers take 256.
void Column::pack_decimals() {
  const auto for_each_number = [&](const auto &visit) {
    for (size_t row = 0; row < size(); ++row) {
      if (const std::optional<Decimal> number = Decimal::parse(data_at(row))) {
        visit(row, *number);
      } else if (!data_at(row).empty()) {
        refuse("a decimal that is NaN or infinite; cast it to a float or to text");
      }
    }
  };
  int64_t whole = 0;
  int64_t scale = 0;
  for_each_number([&](size_t /*row*/, const Decimal &number) {
    whole = std::max(whole, number.whole_digits());
    scale = std::max(scale, -number.exponent);
  });
  if (whole + scale > kDigitsIn256Bits) {
    refuse("decimals that need more than 76 digits; round them, or cast it to text");
  }
  const bool is_wide = whole + scale > kDigitsIn128Bits;
  const int64_t most = is_wide ? kDigitsIn256Bits : kDigitsIn128Bits;
  scale = std::clamp<int64_t>(described_.scale, scale, most - whole);
  const int64_t precision =
      described_.precision > 0 ? std::clamp(described_.precision, whole + scale, most) : most;
  format_ += text("{},{}{}", precision, scale, is_wide ? ",256" : "");

  const size_t width = is_wide ? 32 : 16;
  packed_.resize((size() + 1) * width);
  for_each_number([&](size_t row, const Decimal &number) {
    write_scaled(number, scale, {&packed_[row * width], width});
  });
  std::string().swap(bytes_);
}

std::vector<const void *> Column::buffers() const {
  const void *validity = null_count_ != 0 ? validity_.data() : nullptr;
  if (type_ == FOREBAY_NULL) {
    return {};
  }
  if (!packed_.empty()) {
    return {validity, packed_.data()};
  }
  if (has_data(type_)) {
    return {validity, slots_.data(), bytes_.data()};
  }
  return {validity, slots_.data() + 1};
}

} // namespace forebay::odbc::arrow
