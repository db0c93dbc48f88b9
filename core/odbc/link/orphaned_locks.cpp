// A fork cannot hold back the threads that call unixODBC themselves, as every user of the drop-in
// driver does. So the child frees any lock of unixODBC's that they still held, which no thread of
// its own ever would. unixODBC links a handle into its lists by one store, and unlinks it before
// freeing it, so what those locks guard is usable at any moment.

#include <link.h>
#include <pthread.h>

#include <array>
#include <cstring>
#include <span>
#include <string_view>

namespace forebay::odbc {
namespace {

// The variables that start as zero, as a mutex does, of libodbc and libodbcinst.
struct ManagerStatics {
  std::array<std::span<char>, 4> spans;
  size_t count = 0;
};
constinit thread_local ManagerStatics statics_at_fork;

int note_statics(dl_phdr_info *library, size_t /*size*/, void * /*context*/) {
  std::string_view name = library->dlpi_name;
  name.remove_prefix(name.rfind('/') + 1);
  if (!name.starts_with("libodbc.so") && !name.starts_with("libodbcinst.so"))
    return 0;
  auto &[spans, count] = statics_at_fork;
  for (const auto &segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
    constexpr uintptr_t kAlignment = alignof(pthread_mutex_t);
    const uintptr_t start = library->dlpi_addr + segment.p_vaddr;
    const uintptr_t first = (start + segment.p_filesz + kAlignment - 1) & -kAlignment;
    const uintptr_t end = start + segment.p_memsz;
    if (segment.p_type == PT_LOAD && first < end && count < spans.size())
      spans[count++] = {reinterpret_cast<char *>(first), end - first};
  }
  return 0;
}

// True for exactly the bytes that glibc gives a plain mutex with one holder.
bool is_held_mutex(const char *bytes) {
  pthread_mutex_t seen;
  std::memcpy(&seen, bytes, sizeof seen);
  pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
  held.__data.__lock = seen.__data.__lock == 2 ? 2 : 1; // 2 if it has waiters
  held.__data.__owner = seen.__data.__owner;
  held.__data.__nusers = 1;
  return seen.__data.__owner > 0 && std::memcmp(held.__size, bytes, sizeof held) == 0;
}

void free_orphaned_locks() {
  for (const std::span<char> bytes : statics_at_fork.spans)
    for (size_t at = 0; at + sizeof(pthread_mutex_t) <= bytes.size();
         at += alignof(pthread_mutex_t))
      if (is_held_mutex(&bytes[at]))
        pthread_mutex_init(reinterpret_cast<pthread_mutex_t *>(&bytes[at]), nullptr);
}

// The parent looks for the libraries, since in the child the loader's lock may be orphaned too.
[[gnu::constructor]] void free_orphaned_locks_at_forks() {
  const auto find_statics = [] {
    statics_at_fork = {};
    dl_iterate_phdr(note_statics, nullptr);
  };
  pthread_atfork(find_statics, nullptr, free_orphaned_locks);
}

} // namespace
} // namespace forebay::odbc
