#include "odbc/link/pgconn_search.h"

#include "odbc/keywords.h"
#include "odbc/link/at_exit.h"
#include "odbc/link/libpq.h"

#include <gmock/gmock.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>

namespace forebay::odbc {
namespace {

LibpqObject libpq_that_ran(const char *query) {
  const char *server = std::getenv("FOREBAY_TEST_POSTGRESQL");
  const Keywords keywords(server == nullptr ? "" : server);
  std::vector<std::string> held;
  for (const char *name : {"Server", "Port", "Database", "UID", "PWD"})
    held.push_back(keywords.find({name}).value());
  const std::array<const char *, 6> names{"host", "port", "dbname", "user", "password"};
  std::array<const char *, 6> values{};
  std::ranges::transform(held, values.begin(), [](const auto &value) { return value.c_str(); });
  LibpqObject pgconn(libpq().connect(names.data(), values.data(), 0), libpq().finish);
  libpq().clear(libpq().execute(pgconn.get(), query));
  return pgconn;
}

TEST(PgconnSearch, TakesOnlyTheConnectionThatSentTheQuery) {
  const LibpqObject other = libpq_that_ran("SELECT 'theirs'");
  const LibpqObject own = libpq_that_ran("SELECT 'ours'");
  const int version = libpq().server_version(own.get()) / 10'000;
  ASSERT_GT(version, 0);

  // The handle ends where memory stops being readable, and points there too.
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  auto *pages = static_cast<char *>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const AtExit unmap{[&] { munmap(pages, 2 * page); }};
  ASSERT_EQ(mprotect(pages + page, page, PROT_NONE), 0);
  void **handle = reinterpret_cast<void **>(pages + page) - 4;
  handle[0] = pages + page;
  handle[1] = handle;
  handle[2] = other.get();

  EXPECT_EQ(find_pgconn(nullptr, version, "SELECT 'ours'"), nullptr);
  EXPECT_EQ(find_pgconn(handle, version, "SELECT 'absent'"), nullptr);
  EXPECT_EQ(find_pgconn(handle, version, "SELECT 'ours'"), nullptr);
  handle[3] = own.get();
  EXPECT_EQ(find_pgconn(handle, version, "SELECT 'ours'"), own.get());
}

TEST(PgconnSearch, DoesNotTakeAConnectionForItsNeighbourInMemory) {
  const LibpqObject other = libpq_that_ran("SELECT 'theirs'");
  const LibpqObject own = libpq_that_ran("SELECT 'ours'");
  const size_t size = malloc_usable_size(own.get());
  std::vector<char> heap(size_t{32} * 1024);
  std::memcpy(heap.data(), other.get(), malloc_usable_size(other.get()));
  char *const next = heap.data() + (size / 64 + 2) * 64;
  std::memcpy(next, own.get(), size);

  std::vector<void *> handle{heap.data(), next};
  handle.resize(heap.size());
  const int version = libpq().server_version(own.get()) / 10'000;
  EXPECT_EQ(find_pgconn(handle.data(), version, "SELECT 'ours'"), next);
}

} // namespace
} // namespace forebay::odbc
