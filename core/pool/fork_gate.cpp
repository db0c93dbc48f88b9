#include "pool/fork_gate.h"

#include "pool/slot.h"
#include "pool/text.h"
#include "pool/time.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <thread>
#include <unordered_map>

namespace forebay::pool {
namespace {

using namespace std::chrono_literals;

// For replies that are on their way. Short, since a fork from Python stops every thread, and so
// adds to the lateness of a call that is past its deadline.
constexpr Duration kPatienceWithSleepers = 5ms;
constexpr Duration kPatienceWithRunners = 500ms;
// For threads that we know nothing of. One that only computes costs each fork this much.
constexpr Duration kPatienceWithStrangers = 10ms;
constexpr Duration kBetweenLooks = 200us;
// Of 10 ms each. A thread that has had these and still runs is in a long computation, not in one of
// the moments for which a lock is held.
constexpr int64_t kEnoughTicks = 2;

using Line = std::array<char, 512>;

// Empty if the thread is gone.
Line read_about(uint32_t thread, const char *topic) {
  Line line{};
  const int file =
      ::open(text("/proc/self/task/{}/{}", thread, topic).c_str(), O_RDONLY | O_CLOEXEC);
  if (file >= 0) {
    [[maybe_unused]] const ssize_t size = ::read(file, line.data(), line.size() - 1);
    ::close(file);
  }
  return line;
}

// SQLite does so with no lock of the whole process, and a busy disk can take a second.
bool is_writing_to_disk(uint32_t thread) {
  long call = -1;
  std::sscanf(read_about(thread, "syscall").data(), "%ld", &call);
  return call == SYS_fsync || call == SYS_fdatasync || call == SYS_pwrite64;
}

// The CPU time that the thread has had, in ticks; empty if it is asleep or gone.
std::optional<int64_t> ticks_if_awake(uint32_t thread) {
  const Line line = read_about(thread, "stat");
  const size_t name_end = std::string_view(line.data()).rfind(')');
  char state = 0;
  long long user = 0;
  long long system = 0;
  if (name_end == std::string_view::npos ||
      std::sscanf(&line[name_end], ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %lld %lld", &state,
                  &user, &system) != 3 ||
      (state != 'R' && (state != 'D' || is_writing_to_disk(thread)))) {
    return std::nullopt;
  }
  return user + system;
}

// A program's own call into unixODBC, on its way to the drop-in driver or another, takes locks of
// the C library's too. It soon sleeps: for a server, for Python's lock, or at our gate.
void await_strangers(Time limit) {
  std::vector<uint32_t> threads;
  std::error_code unreadable;
  for (const auto &entry : std::filesystem::directory_iterator("/proc/self/task", unreadable)) {
    threads.push_back(std::stoul(entry.path().filename()));
  }
  std::erase(threads, thread_id());
  for (;;) {
    std::erase_if(threads, [](uint32_t thread) { return !ticks_if_awake(thread); });
    if (threads.empty() || std::chrono::steady_clock::now() >= limit) {
      return;
    }
    std::this_thread::sleep_for(kBetweenLooks);
  }
}

} // namespace

void await_drivers(const std::function<std::vector<BusyThread>()> &busy_threads) {
  const Time began = std::chrono::steady_clock::now();
  await_strangers(began + kPatienceWithStrangers);
  std::unordered_map<uint32_t, int64_t> first_ticks;
  const auto may_hold_a_lock = [&](const BusyThread &thread) {
    const auto ticks = thread.id == thread_id() ? std::nullopt : ticks_if_awake(thread.id);
    return ticks &&
           (thread.is_loading ||
            *ticks - first_ticks.try_emplace(thread.id, *ticks).first->second < kEnoughTicks);
  };
  for (auto busy = busy_threads(); !busy.empty(); busy = busy_threads()) {
    const Duration waited = std::chrono::steady_clock::now() - began;
    // Counted, so that each thread's first ticks are noted at once.
    if (waited >= kPatienceWithRunners ||
        (waited >= kPatienceWithSleepers && std::ranges::count_if(busy, may_hold_a_lock) == 0)) {
      return;
    }
    std::this_thread::sleep_for(kBetweenLooks);
  }
}

} // namespace forebay::pool
