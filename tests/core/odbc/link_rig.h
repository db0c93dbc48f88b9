#pragma once

#include "odbc/link/link.h"
#include "odbc/link/statement_cache.h"
#include "pool/error.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace forebay::odbc::rig {

// `generic` is PostgreSQL, reached with the dialect for unknown drivers.
enum class Database { postgresql, mariadb, sqlite, generic };
void PrintTo(Database database, std::ostream *out);

// Parameters. Those with data point into their argument.
forebay_value value(int32_t type, int64_t integer = 0);
forebay_value integer(int64_t number);
forebay_value real(double number);
forebay_value data(int32_t type, std::string_view bytes);
forebay_value string(std::string_view text);

using Values = std::vector<forebay_value>;
using Texts = std::vector<std::string>;

// Such as "int 5" or "text abc", exactly.
std::string show(const forebay_value &value);
Error error_of(const std::function<void()> &action);

struct Counters : pool::Resource {
  pool::Settled settle(pool::Call &) override { return pool::Settled::clean; }
  void validate() override {}
  bool reset() override { return true; }
  void close() override {}
};

// A link and its cache, used as a session would.
class Client {
public:
  Client(Database database, const std::string &connection_string, size_t capacity);
  ~Client();

  // Every value of every block.
  Texts query(std::string_view sql, const Values &parameters = {}, Stakes stakes = Stakes::none);
  // Runs it direct, from a new plan and from a used one, and expects one answer.
  Texts thrice(std::string_view sql, const Values &parameters = {});
  Error failure(std::string_view sql, const Values &parameters = {});

  std::unique_ptr<Link> link;
  Counters counters;
  std::unique_ptr<StatementCache> cache;
  std::unique_ptr<Block> first_block; // of the last query
};

// Starts with no table `t`.
class LinkTest : public testing::Test {
protected:
  explicit LinkTest(Database database);
  ~LinkTest() override;

  std::string connection_string() const;
  std::unique_ptr<Client> connect(const std::string &keywords = {}, size_t capacity = 32) const;

  Database database;
  std::filesystem::path folder;
  std::unique_ptr<Client> db;
};

template <Database kDatabase> struct On : LinkTest {
  On() : LinkTest(kDatabase) {}
};

struct OnEach : testing::WithParamInterface<Database>, LinkTest {
  OnEach() : LinkTest(GetParam()) {}
};

inline const auto kThreeDatabases =
    testing::Values(Database::postgresql, Database::mariadb, Database::sqlite);

} // namespace forebay::odbc::rig
