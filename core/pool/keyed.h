#pragma once

// The fast borrow for a request with a login or labels: like `borrow_hinted`, with no lock, and
// touching three cache lines however many groups the pool has.

#include "pool/request.h"
#include "pool/slot.h"

namespace forebay::pool {

// Spells a login and labels so that two are equal only if they mean the same.
template <typename Append>
void spell_key(std::optional<LoginView> login, std::span<const LabelView> labels, Append append) {
  const auto part = [&](std::string_view text) {
    append(text);
    append({"\0", 1});
  };
  append(login ? "+" : "-");
  if (login) {
    part(login->user);
    part(login->password);
  }
  for (const auto &[name, value] : labels) {
    part(name);
    part(value);
  }
}

// Says whose the slot is; the caller must own it. An empty key, or a long one, matches no request.
void set_slot_key(const Slot &slot, std::string_view key);

class KeyedHint {
public:
  KeyedHint(uint64_t pool_key, const Request &request);

  // 0 if the hinted slot is not idle, or not of exactly this login and these labels.
  uint64_t borrow(uint32_t site) const;
  void remember(uint64_t handle) const;

  static constexpr size_t kLongestKey = 118;

private:
  uint64_t borrow_at(uint32_t index, uint32_t site) const;

  uint64_t pool_key_;
  uint64_t hash_ = 0;
  size_t size_ = 0;
  std::array<char, kLongestKey> key_;
};

} // namespace forebay::pool
