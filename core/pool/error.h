#pragma once

#include <forebay.h>

#include <cstdint>
#include <exception>
#include <string>

namespace forebay {

// What core throws. The message reaches users, so it names the cause and holds no secret.
struct Error : std::exception {
  // With no SQLSTATE given, the status chooses one.
  Error(int32_t status, std::string message, std::string sqlstate = {}, int32_t native = 0);

  const char *what() const noexcept override { return message.c_str(); }

  int32_t status;
  std::string message;
  std::string sqlstate;
  int32_t native;
};

// The exception being handled, whatever its type.
Error current_error();

} // namespace forebay
