// The environment that connections share while unixODBC's own pooling is on.

#include "odbc/link/connection_handle.h"
#include "odbc/link/installed.h"
#include "pool/fork_gate.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

namespace forebay::odbc {
namespace {

bool reaches_driver_manager() {
  try {
    const ConnectionHandle connection("DRIVER=none", kForever, Environment::any);
  } catch (const Error &error) {
    return error.status == FOREBAY_DRIVER_MISSING;
  }
  return false;
}

[[noreturn]] void fork_amid_first_connect() {
  std::string folder = std::filesystem::temp_directory_path() / "forebay-XXXXXX";
  ::setenv("ODBCSYSINI", ::mkdtemp(folder.data()), 1);
  std::ofstream(folder + "/odbcinst.ini") << "[ODBC]\nPooling=Yes\n";
  driver_manager();
  const bool shares = driver_manager_pools();

  pool::forking = true;
  std::thread(reaches_driver_manager).detach();
  std::this_thread::sleep_for(std::chrono::milliseconds(100)); // nothing shows that it is held back
  const pid_t child = ::fork();
  if (child == 0) {
    pool::forking = false;
    ::alarm(20);
    ::_exit(reaches_driver_manager() ? 0 : 1);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  std::filesystem::remove_all(folder);
  ::_exit(shares && status == 0 ? 0 : 1);
}

TEST(SharedEnvironment, IsMadeInAChildThoughTheForkHeldItsMakerBack) {
  GTEST_FLAG_SET(death_test_style, "threadsafe"); // a new process, which has read no odbcinst.ini
  EXPECT_EXIT(fork_amid_first_connect(), testing::ExitedWithCode(0), "");
}

} // namespace
} // namespace forebay::odbc
