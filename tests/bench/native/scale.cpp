// Borrows and returns on the engine itself, over resources that cost nothing.

#include "timed_loop.h"

#include "manager/options.h"
#include "pool/call.h"
#include "pool/runtime.h"
#include "pool/slot.h"

#include <algorithm>
#include <array>

namespace bench {
namespace {

namespace engine = forebay::pool;

constexpr uint64_t kPoolKey = 1;

struct FakeResource final : engine::Resource {
  engine::Settled settle(engine::Call & /*call*/) override { return engine::Settled::clean; }
  void validate() override {}
  bool reset() override { return true; }
  void close() override {}
};

struct FakeAdapter final : engine::Adapter {
  std::unique_ptr<engine::Resource> create(const engine::Order & /*order*/) override {
    return std::make_unique<FakeResource>();
  }
};

engine::Pool open_full(const std::string &size) {
  const std::array<forebay::manager::Assignment, 3> changes{
      {{"connection_string", "DRIVER=unused"}, {"min_size", size}, {"max_size", size}}};
  const engine::Settings settings = forebay::manager::Options().with(changes).pool();
  engine::Pool pool =
      engine::Runtime::instance().open(kPoolKey, settings, std::make_shared<FakeAdapter>());
  pool.wait_ready(settings.timeout);
  return pool;
}

// As forebay_acquire and forebay_release do: the fast way, and failing that the slow one.
void borrow_and_return(const engine::Pool &pool, std::vector<uint64_t> &handles) {
  for (uint64_t &handle : handles) {
    handle = engine::borrow_hinted(kPoolKey, 0);
    if (handle == 0) {
      handle = pool.acquire({});
    }
  }
  for (const uint64_t handle : handles) {
    if (!engine::return_untouched(handle)) {
      engine::give_back(handle, false);
    }
  }
}

} // namespace
} // namespace bench

int main(int argc, char **argv) try {
  using namespace bench;
  if (argc != 3) {
    fail("arguments: SIZE HELD_AT_ONCE");
  }
  const engine::Pool pool = open_full(argv[1]);
  std::vector<uint64_t> handles(std::stoul(argv[2]));
  const size_t repeats = std::max<size_t>(1, 1000 / handles.size());
  serve([&] {
    for (size_t i = 0; i < repeats; ++i) {
      borrow_and_return(pool, handles);
    }
    return repeats * handles.size();
  });
} catch (const std::exception &error) {
  bench::fail(error.what());
}
