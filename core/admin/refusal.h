#pragma once

#include "pool/error.h"

namespace forebay::admin {

// A failure with an HTTP status of its own.
struct Refusal : Error {
  Refusal(int code, std::string message)
      : Error(FOREBAY_INVALID_ARGUMENT, std::move(message)), code(code) {}

  int code;
};

// The exception being handled, whatever its type.
inline Refusal current_refusal() {
  try {
    throw;
  } catch (const Refusal &refusal) {
    return refusal;
  } catch (const std::exception &) {
    const Error error = current_error();
    switch (error.status) {
    case FOREBAY_NOT_FOUND:
      return {404, error.message};
    case FOREBAY_POOL_CLOSED:
      return {409, error.message};
    case FOREBAY_INTERNAL_ERROR:
      return {500, error.message};
    default:
      return {400, error.message};
    }
  }
}

} // namespace forebay::admin
