#include "odbc/link/driver_manager.h"

#include "pool/text.h"

#include <dlfcn.h>

#include <array>
#include <string>

namespace forebay::odbc {

Library::Library(const char *file, const char *package)
    : handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)), package_(package) {
  if (handle_ == nullptr)
    fail();
}

Library::Symbol Library::find(const char *name) const noexcept { return {dlsym(handle_, name)}; }

Library::Symbol Library::operator[](const char *name) const {
  const Symbol symbol = find(name);
  if (symbol.address == nullptr)
    fail();
  return symbol;
}

void Library::fail() const {
  throw Error(FOREBAY_DRIVER_MISSING,
              text("{}. On Debian: apt-get install {}", std::string(dlerror()), package_));
}

const DriverManager &driver_manager() {
  static const DriverManager loaded;
  return loaded;
}

std::vector<Diagnostic> diagnostics(SQLSMALLINT handle_type, SQLHANDLE handle, int most) {
  std::vector<Diagnostic> records;
  bool continues = false;
  for (int record = 1; record <= most; ++record) {
    std::array<char, 6> state{};
    std::array<char, 2048> words{};
    SQLINTEGER code = 0;
    SQLSMALLINT size = 0;
    if (!SQL_SUCCEEDED(driver_manager().get_diag_rec(
            handle_type, handle, static_cast<SQLSMALLINT>(record),
            reinterpret_cast<SQLCHAR *>(state.data()), &code,
            reinterpret_cast<SQLCHAR *>(words.data()), words.size(), &size)))
      break;
    std::string_view part = words.data();
    if (constexpr std::string_view kTag = "[unixODBC]"; part.starts_with(kTag))
      part.remove_prefix(kTag.size());
    if (!continues || records.back().sqlstate != state.data())
      records.push_back({.sqlstate = state.data(), .native = code});
    records.back().text += part;
    continues = part.size() == SQL_MAX_MESSAGE_LENGTH - 1; // psqlodbc splits a long message
  }
  return records;
}

Error diagnose(SQLSMALLINT handle_type, SQLHANDLE handle) {
  constexpr int kMostRecords = 16;
  std::string message;
  std::string sqlstate = "HY000";
  SQLINTEGER native = 0;
  bool found_error = false;
  for (const Diagnostic &record : diagnostics(handle_type, handle, kMostRecords)) {
    // Warnings may come ahead of the error.
    if (!found_error) {
      sqlstate = record.sqlstate;
      native = record.native;
      found_error = !sqlstate.starts_with("01") && !sqlstate.starts_with("00");
    }
    message.append(message.empty() ? "" : "; ").append(record.text);
  }
  if (message.empty())
    message = "the driver failed and gave no reason";
  return {FOREBAY_DATABASE_ERROR, std::move(message), std::move(sqlstate), native};
}

} // namespace forebay::odbc
