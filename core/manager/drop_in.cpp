#include "manager/drop_in.h"

#include "manager/messages.h"
#include "odbc/keywords.h"
#include "odbc/link/installed.h"
#include "odbc/target.h"
#include "pool/ascii.h"
#include "pool/text.h"

namespace forebay::manager {
namespace {

using odbc::Attribute;
using odbc::Keywords;

constexpr std::string_view kOptionPrefix = "forebay_";

// Removes the keyword, and gives its last value, unless that is empty.
std::optional<std::string> take_keyword(Keywords &keywords, Keywords::Aliases aliases) {
  std::optional<std::string> value = keywords.find(aliases);
  std::erase_if(keywords.written(),
                [&](const Attribute &each) { return odbc::is_one_of(each.key, aliases); });
  return value == "" ? std::nullopt : value;
}

// Its entries come first, since most drivers let the last of two aliases win.
void add_data_source(Keywords &keywords, const std::string &name) {
  std::vector<Attribute> added;
  for (auto &[key, value] : odbc::data_source(name).entries) {
    if (!value.empty() && !keywords.find({key}) &&
        !odbc::is_one_of(key, {"Driver", "Driver64", "Description"})) {
      const bool braced = !odbc::fits_bare(value);
      added.push_back({std::move(key), std::move(value), braced});
    }
  }
  keywords.written().insert(keywords.written().begin(), added.begin(), added.end());
}

std::vector<Assignment> take_options(Keywords &keywords) {
  std::vector<Assignment> options;
  std::vector<Attribute> others;
  for (Attribute &attribute : keywords.written()) {
    if (ascii::lower(attribute.key).starts_with(kOptionPrefix)) {
      options.push_back({attribute.key.substr(kOptionPrefix.size()), std::move(attribute.value)});
    } else {
      others.push_back(std::move(attribute));
    }
  }
  keywords.written() = std::move(others);
  return options;
}

DropIn from_pool(std::string name, Keywords &keywords) {
  DropIn wanted{.pool = std::move(name),
                .user = take_keyword(keywords, {"UID", "Username", "User"}),
                .password = take_keyword(keywords, {"PWD", "Password"})};
  // A keyword that was ignored could leave the program on another database than it names.
  if (!keywords.written().empty()) {
    throw invalid("with POOL, the only other keywords are UID and PWD; the pool has its own "
                  "connection string and options");
  }
  return wanted;
}

DropIn from_target(Keywords &keywords) {
  const auto driver = take_keyword(keywords, {"TARGET"});
  const auto source = take_keyword(keywords, {"TARGET_DSN"});
  if (driver.has_value() == source.has_value()) {
    throw invalid("the connection string needs one of TARGET, TARGET_DSN and POOL, as in "
                  "\"DRIVER=Forebay;TARGET=SQLite3;DATABASE=app.db\"");
  }
  DropIn wanted{.options = take_options(keywords)};
  // So that a connect changes no mode.
  wanted.options.insert(wanted.options.begin(), {{"drop_in", "true"}, {"autocommit", "true"}});

  Keywords target("");
  target.set({driver ? "DRIVER" : "DSN"}, driver ? *driver : *source);
  wanted.connection_string = target.joined() + keywords.joined();
  if (odbc::library_of(target).find("forebayodbc") != std::string::npos) {
    throw invalid("the target is Forebay's own driver; name the database's driver");
  }
  return wanted;
}

} // namespace

DropIn read_drop_in(std::string_view connection_string, const char *user, const char *password) {
  Keywords keywords(connection_string);
  take_keyword(keywords, {"DRIVER"});
  if (const auto name = take_keyword(keywords, {"DSN"})) {
    add_data_source(keywords, *name);
  }
  if (user != nullptr && *user != '\0') {
    keywords.set({"UID", "Username", "User"}, user);
  }
  if (password != nullptr && *password != '\0') {
    keywords.set_braced({"PWD", "Password"}, password);
  }
  auto pool = take_keyword(keywords, {"POOL"});
  return pool ? from_pool(std::move(*pool), keywords) : from_target(keywords);
}

} // namespace forebay::manager
