#include "pool/error.h"

#include <new>
#include <utility>

namespace forebay {
namespace {

const char *sqlstate_of(int32_t status) {
  switch (status) {
  case FOREBAY_TIMEOUT:
  case FOREBAY_QUERY_TIMEOUT:
    return "HYT00";
  case FOREBAY_STALE_HANDLE:
  case FOREBAY_POOL_CLOSED:
    return "08003";
  case FOREBAY_INVALID_ARGUMENT:
    return "HY024";
  case FOREBAY_TOO_MANY_WAITERS:
    return "08004";
  case FOREBAY_CANCELLED:
    return "HY008";
  case FOREBAY_DRIVER_MISSING:
    return "IM002";
  case FOREBAY_CONNECT_FAILED:
    return "08001";
  case FOREBAY_LOGIN_REFUSED:
    return "28000";
  case FOREBAY_CONNECTION_LOST:
    return "08S01";
  case FOREBAY_COMMIT_UNKNOWN:
    return "08007";
  case FOREBAY_ROLLED_BACK:
    return "40000";
  case FOREBAY_DATA_ERROR:
    return "22000";
  case FOREBAY_NOT_SUPPORTED:
    return "HYC00";
  case FOREBAY_LIMIT_EXCEEDED:
    return "54000";
  default:
    return "HY000";
  }
}

} // namespace

Error::Error(int32_t status, std::string message, std::string sqlstate, int32_t native)
    : status(status), message(std::move(message)),
      sqlstate(sqlstate.empty() ? sqlstate_of(status) : std::move(sqlstate)), native(native) {}

Error current_error() {
  try {
    throw;
  } catch (const Error &error) {
    return error;
  } catch (const std::bad_alloc &) {
    return {FOREBAY_LIMIT_EXCEEDED, "out of memory", "HY001"};
  } catch (const std::exception &error) {
    return {FOREBAY_INTERNAL_ERROR, error.what()};
  }
}

} // namespace forebay
