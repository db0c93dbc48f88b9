#include "txn/xid.h"

#include "pool/error.h"
#include "pool/text.h"

#include <algorithm>
#include <charconv>
#include <sys/random.h>

namespace forebay::txn {
namespace {

// Each # is a hexadecimal digit.
constexpr std::string_view kXidForm =
    "forebay-########-################-########################-##";

template <typename Number> Number draw() {
  Number bits = 0;
  if (getentropy(&bits, sizeof bits) != 0) {
    throw Error(FOREBAY_INTERNAL_ERROR,
                "the system gave no random number for a transaction's name");
  }
  return bits;
}

} // namespace

uint64_t draw_log_id() { return draw<uint64_t>() | 1; }

std::string draw_transaction_id() {
  return text("{:016x}{:08x}", draw<uint64_t>(), draw<uint32_t>());
}

std::string spell_xid(const Xid &xid, size_t branch) {
  return text("forebay-{:08x}-{:016x}-{}-{:02x}", xid.log.place, xid.log.id, xid.transaction,
              branch);
}

std::optional<Xid> parse_xid(std::string_view name) {
  const auto fits = [](char given, char form) {
    return form == '#' ? (given >= '0' && given <= '9') || (given >= 'a' && given <= 'f')
                       : given == form;
  };
  if (!std::ranges::equal(name, kXidForm, fits)) {
    return std::nullopt;
  }
  Xid xid;
  const char *end = name.data() + name.size();
  const char *next = std::from_chars(name.data() + name.find('-') + 1, end, xid.log.place, 16).ptr;
  next = std::from_chars(next + 1, end, xid.log.id, 16).ptr;
  xid.transaction.assign(next + 1, name.data() + name.rfind('-'));
  return xid;
}

} // namespace forebay::txn
