#include "entry.h"

#include <new>

namespace forebay::capi {

int32_t report(forebay_error **error) noexcept {
  try {
    Error caught = current_error();
    const int32_t status = caught.status;
    if (error != nullptr) {
      *error = new forebay_error{std::move(caught)};
    }
    return status;
  } catch (const std::bad_alloc &) {
    return FOREBAY_LIMIT_EXCEEDED;
  }
}

std::string_view bounded(const char *text, size_t most, const char *name) {
  const size_t size = strnlen(&required(text, name), most + 1);
  if (size > most) {
    throw Error(FOREBAY_LIMIT_EXCEEDED, forebay::text("`{}` is longer than {} bytes", name, most));
  }
  return {text, size};
}

void refuse_timeout(int64_t milliseconds) {
  throw Error(FOREBAY_INVALID_ARGUMENT,
              text("a timeout of {} ms is negative; -1 waits for ever", milliseconds));
}

void check_struct_size(size_t size, size_t least, const char *name) {
  // Far above any struct of ours; a size past it was never set.
  constexpr size_t kMost = 4096;
  if (size < least || size > kMost) {
    throw Error(FOREBAY_INVALID_ARGUMENT,
                text("`{}->struct_size` is {}; set it to the size of the struct", name, size));
  }
}

void throw_failure(const char *name, int32_t status, forebay_error *error) {
  const std::unique_ptr<forebay_error> owned(error);
  // FOREBAY_WOULD_BLOCK would tell the borrower that nothing is wrong.
  const int32_t reported = status == FOREBAY_WOULD_BLOCK ? FOREBAY_INTERNAL_ERROR : status;
  if (error == nullptr) {
    throw Error(reported, text("{} failed with status {}", name, status));
  }
  throw Error(reported, error->error.message, error->error.sqlstate, error->error.native);
}

std::shared_ptr<void> own(void *context, forebay_destructor destructor) {
  return {context, [destructor](void *held) {
            if (destructor != nullptr) {
              destructor(held);
            }
          }};
}

} // namespace forebay::capi
