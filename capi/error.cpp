#include "entry.h"

int32_t forebay_error_status(const forebay_error *error) {
  return error == nullptr ? 0 : error->error.status;
}

const char *forebay_error_message(const forebay_error *error) {
  return error == nullptr ? "" : error->error.message.c_str();
}

const char *forebay_error_sqlstate(const forebay_error *error) {
  return error == nullptr ? "" : error->error.sqlstate.c_str();
}

int32_t forebay_error_native(const forebay_error *error) {
  return error == nullptr ? 0 : error->error.native;
}

void forebay_error_free(forebay_error *error) { delete error; }

int32_t forebay_fail(forebay_error **error, int32_t status, const char *message) {
  return forebay::capi::guarded(
      error, [&] { throw forebay::Error(status, message == nullptr ? "" : message); });
}
