#include "link_rig.h"

#include "odbc/vendors/dialects.h"
#include "pool/text.h"

#include <array>
#include <cstdlib>
#include <stdexcept>

namespace forebay::odbc::rig {
namespace {

const Dialect &dialect_of(Database database) {
  constexpr std::array kDialects{postgresql_dialect, mariadb_dialect, sqlite_dialect,
                                 generic_dialect};
  return kDialects.at(static_cast<size_t>(database))();
}

std::string server_at(const char *variable) {
  const char *found = std::getenv(variable);
  if (found == nullptr)
    throw std::runtime_error(text("{} is not set; run the tests with ./dev test", variable));
  return std::string(found) + ";";
}

} // namespace

void PrintTo(Database database, std::ostream *out) {
  *out << std::array{"postgresql", "mariadb", "sqlite", "generic"}.at(
      static_cast<size_t>(database));
}

forebay_value value(int32_t type, int64_t integer) { return {.type = type, .integer = integer}; }
forebay_value integer(int64_t number) { return value(FOREBAY_INTEGER, number); }
forebay_value real(double number) { return {.type = FOREBAY_FLOAT, .real = number}; }
forebay_value data(int32_t type, std::string_view bytes) {
  return {.type = type, .data = bytes.data(), .size = bytes.size()};
}
forebay_value string(std::string_view text) { return data(FOREBAY_TEXT, text); }

std::string show(const forebay_value &value) {
  const char *type =
      std::array{"null", "int",  "float",     "bool",    "text",     "bytes", "decimal",
                 "date", "time", "timestamp", "instant", "unsigned", "uuid"}
          .at(value.type);
  if (value.type == FOREBAY_NULL)
    return type;
  if (value.type == FOREBAY_FLOAT)
    return text("{} {}", type, value.real);
  if (value.type == FOREBAY_UNSIGNED)
    return text("{} {}", type, static_cast<uint64_t>(value.integer));
  return has_data(value.type) ? text("{} {}", type, data_of(value))
                              : text("{} {}", type, value.integer);
}

Error error_of(const std::function<void()> &action) {
  try {
    action();
  } catch (const Error &error) {
    return error;
  }
  return {FOREBAY_OK, "nothing was thrown"};
}

Client::Client(Database database, const std::string &connection_string, size_t capacity)
    : link(Link::open(connection_string, dialect_of(database), std::chrono::seconds(10))),
      cache(std::make_unique<StatementCache>(*link, capacity, counters)) {}

Client::~Client() { link->close(); }

Texts Client::query(std::string_view sql, const Values &parameters, Stakes stakes) {
  const StatementCache::Lease lease = cache->lease(sql, parameters);
  Texts shown;
  const auto add = [&](const Block &block) {
    for (const forebay_value &cell : block.cells()) {
      EXPECT_TRUE(!has_data(cell.type) || cell.data[cell.size] == '\0');
      shown.push_back(show(cell));
    }
  };
  first_block = lease.statement().execute(parameters, stakes);
  add(*first_block);
  while (lease.statement().has_more())
    add(*lease.statement().fetch());
  return shown;
}

Texts Client::thrice(std::string_view sql, const Values &parameters) {
  Texts direct = query(sql, parameters);
  EXPECT_EQ(query(sql, parameters), direct) << sql;
  EXPECT_EQ(query(sql, parameters), direct) << sql;
  return direct;
}

Error Client::failure(std::string_view sql, const Values &parameters) {
  return error_of([&] { query(sql, parameters); });
}

LinkTest::LinkTest(Database database) : database(database) {
  std::string pattern = std::filesystem::temp_directory_path() / "forebay-link-XXXXXX";
  folder = mkdtemp(pattern.data());
  db = connect();
  db->link->run("drop table if exists t");
}

LinkTest::~LinkTest() {
  db.reset();
  std::filesystem::remove_all(folder);
}

std::string LinkTest::connection_string() const {
  if (database == Database::sqlite)
    return text("DRIVER=SQLite3;DATABASE={};", (folder / "test.db").string());
  if (database == Database::mariadb)
    return server_at("FOREBAY_TEST_MARIADB") + std::string(kMariadbValueKeywords);
  return server_at("FOREBAY_TEST_POSTGRESQL") + std::string(kPostgresqlValueKeywords) +
         "Protocol=7.4-0;pqopt={options='-c TimeZone=UTC'};";
}

std::unique_ptr<Client> LinkTest::connect(const std::string &keywords, size_t capacity) const {
  return std::make_unique<Client>(database, connection_string() + keywords, capacity);
}

} // namespace forebay::odbc::rig
