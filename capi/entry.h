#pragma once

// The prologue that every entry point shares.

#include "pool/error.h"
#include "pool/text.h"
#include "pool/time.h"

#include <forebay.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <type_traits>

struct forebay_error {
  forebay::Error error;
};

namespace forebay::capi {

// Stores the exception being handled in `error`, and gives its status.
int32_t report(forebay_error **error) noexcept;

// Runs `body`, which gives nothing or a status, and lets no exception out. After a failure, read no
// struct that it assigns from a call: GCC 12 drops the earlier value even though the call throws.
template <typename Body> int32_t guarded(forebay_error **error, Body &&body) {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return FOREBAY_OK;
    } else {
      return body();
    }
  } catch (const std::exception &) {
    return report(error);
  }
}

template <typename T> T &required(T *pointer, const char *name) {
  if (pointer == nullptr) {
    throw Error(FOREBAY_INVALID_ARGUMENT, text("`{}` must not be NULL", name), "HY009");
  }
  return *pointer;
}

// An output, zeroed so that a failure leaves nothing in it.
template <typename T> T &output(T *pointer, const char *name) {
  return required(pointer, name) = T{};
}

// Sets an output that may be NULL.
template <typename T> void set_output(T *pointer, std::type_identity_t<T> value) {
  if (pointer != nullptr) {
    *pointer = value;
  }
}

// Zeroes an output that may be NULL, or that is `required` only after other arguments are read.
template <typename T> void clear_output(T *pointer) { set_output(pointer, T{}); }

// Gives the handles that fit in `capacity`, and counts them all.
template <typename List>
void list_out(List list, uint64_t *handles, size_t capacity, size_t *count, const char *name) {
  size_t &total = output(count, "count");
  if (capacity > 0) {
    required(handles, name);
  }
  const auto all = list();
  std::copy_n(all.begin(), std::min(capacity, all.size()), handles);
  total = all.size();
}

// A text of the caller's, refused if it is NULL or longer than `most` bytes.
std::string_view bounded(const char *text, size_t most, const char *name);

// Cuts `whole` to `capacity`, with its NUL.
inline void copy_out(std::string_view whole, char *buffer, size_t capacity, const char *name) {
  required(buffer, name);
  if (capacity > 0) {
    buffer[whole.copy(buffer, capacity - 1)] = '\0';
  }
}

[[noreturn]] void refuse_timeout(int64_t milliseconds);

// Empty for FOREBAY_POOL_DEFAULT. Inline: an optional that is returned through memory stalls the
// processor.
inline std::optional<Duration> timeout_of(int64_t milliseconds) {
  constexpr int64_t kLongest = kForever / std::chrono::milliseconds(1);
  if (milliseconds == FOREBAY_POOL_DEFAULT) {
    return std::nullopt;
  }
  if (milliseconds < FOREBAY_POOL_DEFAULT) {
    refuse_timeout(milliseconds);
  }
  if (milliseconds == FOREBAY_FOREVER || milliseconds >= kLongest) {
    return kForever;
  }
  return std::chrono::milliseconds(milliseconds);
}

// For a statement, 0 means no bound.
inline std::optional<Duration> bound_of(int64_t timeout_ms) {
  return timeout_ms == 0 ? kForever : timeout_of(timeout_ms);
}

void check_struct_size(size_t size, size_t least, const char *name);

// The caller's struct may be from an older or newer header; fields that it lacks keep `defaults`.
template <typename T> T read_struct(const T *theirs, T defaults, const char *name) {
  check_struct_size(required(theirs, name).struct_size, 2 * sizeof(size_t), name);
  std::memcpy(&defaults, theirs, std::min(theirs->struct_size, sizeof(T)));
  return defaults;
}

template <typename T> void init_struct(T *theirs, T ours, size_t size) {
  if (theirs != nullptr) {
    ours.struct_size = size;
    std::memset(theirs, 0, size);
    std::memcpy(theirs, &ours, std::min(size, sizeof(T)));
  }
}

template <typename T> void write_struct(T *theirs, const T &ours, const char *name) {
  check_struct_size(required(theirs, name).struct_size, 2 * sizeof(size_t), name);
  init_struct(theirs, ours, theirs->struct_size);
}

// Throws what a user's callback failed with, and frees its `error`.
[[noreturn]] void throw_failure(const char *name, int32_t status, forebay_error *error);

template <typename Callback> void call_back(const char *name, Callback callback) {
  forebay_error *error = nullptr;
  if (const int32_t status = callback(&error); status != FOREBAY_OK) {
    throw_failure(name, status, error);
  }
  forebay_error_free(error);
}

// A callback's context, destroyed with its last copy.
std::shared_ptr<void> own(void *context, forebay_destructor destructor);

} // namespace forebay::capi
