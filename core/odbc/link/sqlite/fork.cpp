#include "odbc/link/sqlite/fork.h"

#include "odbc/link/sqlite/capture.h"

#include <pthread.h>
#include <sys/stat.h>

#include <atomic>

namespace forebay::odbc::sqlite {
namespace {

std::atomic<sqlite3_vfs *> unix_vfs{nullptr};
// These change only in a child that has one thread.
dev_t forks = 0;
template <typename File> int (*real_call)(File, struct stat *) = nullptr;

template <typename File> int salted_call(File file, struct stat *status) {
  constexpr int kAboveRealDevices = 48;
  const int result = real_call<File>(file, status);
  if (result == 0)
    status->st_dev ^= forks << kAboveRealDevices;
  return result;
}

template <typename File> void salt(sqlite3_vfs &vfs, const char *name) {
  real_call<File> = reinterpret_cast<decltype(real_call<File>)>(vfs.xGetSystemCall(&vfs, name));
  vfs.xSetSystemCall(&vfs, name, reinterpret_cast<sqlite3_syscall_ptr>(&salted_call<File>));
}

void in_child() {
  if (++forks > 1)
    return;
  salt<int>(*unix_vfs, "fstat");
  salt<const char *>(*unix_vfs, "stat");
}

} // namespace

void forget_locks_at_fork(const sqlite3_api_routines &api) {
  sqlite3_vfs *vfs = api.vfs_find("unix");
  if (vfs != nullptr && unix_vfs.exchange(vfs) == nullptr)
    pthread_atfork(nullptr, nullptr, in_child);
}

} // namespace forebay::odbc::sqlite
