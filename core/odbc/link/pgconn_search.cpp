#include "odbc/link/pgconn_search.h"

#include "odbc/link/libpq.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>
#include <system_error>

namespace forebay::odbc {
namespace {

// Copies memory that may not be there. The kernel reads it, and reports a bad address as an error.
class MemoryProbe {
public:
  MemoryProbe() {
    if (pipe2(ends_.data(), O_CLOEXEC | O_NONBLOCK) != 0)
      throw std::system_error(errno, std::generic_category(), "pipe");
  }
  MemoryProbe(const MemoryProbe &) = delete;
  MemoryProbe &operator=(const MemoryProbe &) = delete;
  ~MemoryProbe() { std::ranges::for_each(ends_, ::close); }

  // What cannot be read is zero.
  template <size_t Bytes> std::array<uintptr_t, Bytes / sizeof(uintptr_t)> copy(uintptr_t from) {
    constexpr size_t kPage = 4096;
    std::array<uintptr_t, Bytes / sizeof(uintptr_t)> words{};
    for (size_t done = 0; done < Bytes;) {
      const size_t size = std::min(Bytes - done, kPage - (from + done) % kPage);
      // Not `write`, where a sanitizer would object to the range.
      if (syscall(SYS_write, ends_[1], from + done, size) != static_cast<long>(size) ||
          ::read(ends_[0], reinterpret_cast<char *>(words.data()) + done, size) < 0)
        break;
      done += size;
    }
    return words;
  }

private:
  std::array<int, 2> ends_{};
};

bool may_be_allocated(uintptr_t word) {
  constexpr uint64_t kAddressEnd = uint64_t{1} << 56U;
  return word > UINT16_MAX && word < kAddressEnd && word % alignof(std::max_align_t) == 0;
}

bool points_to(MemoryProbe &memory, uintptr_t word, std::string_view query) {
  constexpr size_t kMessageBytes = 128;
  if (!may_be_allocated(word))
    return false;
  const auto message = memory.copy<kMessageBytes>(word);
  return std::string_view(reinterpret_cast<const char *>(message.data()), kMessageBytes)
             .find(query) != std::string_view::npos;
}

// Measured on one that libpq refuses to connect. What lies past a PGconn may be another's.
size_t size_of_pgconn() {
  const std::array<const char *, 2> unknown{"forebay"};
  const LibpqObject blank(libpq().connect(unknown.data(), unknown.data(), 0), libpq().finish);
  return malloc_usable_size(blank.get());
}

} // namespace

// Each pointer in the handle is put to libpq's accessors, which only read a number from the struct.
// They are given a copy, so a wrong guess is harmless, and the layout of neither library is
// assumed. Another connection's PGconn would pass that test, but its output buffer lacks the query.
void *find_pgconn(const void *driver_handle, int major_version, std::string_view last_query) {
  constexpr size_t kHandleBytes = size_t{16} * 1024; // both several times the real size
  constexpr size_t kPgconnBytes = 4096;
  const Libpq &pq = libpq();
  const size_t fields = std::min(size_of_pgconn(), kPgconnBytes) / sizeof(uintptr_t);
  MemoryProbe memory;
  for (const uintptr_t word :
       memory.copy<kHandleBytes>(reinterpret_cast<uintptr_t>(driver_handle))) {
    if (!may_be_allocated(word))
      continue;
    const auto guess = memory.copy<kPgconnBytes>(word);
    if (pq.status(guess.data()) == Libpq::kConnectionOk && pq.protocol_version(guess.data()) == 3 &&
        pq.server_version(guess.data()) / 10'000 == major_version &&
        std::ranges::any_of(std::span(guess).first(fields),
                            [&](uintptr_t field) { return points_to(memory, field, last_query); }))
      return reinterpret_cast<void *>(word);
  }
  return nullptr;
}

} // namespace forebay::odbc
