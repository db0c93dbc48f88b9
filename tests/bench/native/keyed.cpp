// Borrows by login or by exact labels through the C ABI, over resources that cost nothing.

#include "abi.h"

#include <algorithm>
#include <array>
#include <random>

namespace bench {
namespace {

class KeyedPool {
public:
  KeyedPool(bool by_label, const char *size) : by_label_(by_label) {
    forebay_adapter adapter{.struct_size = sizeof adapter};
    adapter.create = [](void *, const forebay_request *, void **, forebay_error **) -> int32_t {
      return FOREBAY_OK;
    };
    // Between its rounds a program sits idle, and the next would begin by checking every resource.
    const std::array<forebay_option, 3> options{
        {{"min_size", "0"}, {"max_size", size}, {"validate_after", "off"}}};
    must(forebay_pool_open_adapter, &adapter, options.data(), options.size(), &pool_);
    forebay_request_init(&request_, sizeof request_);
    request_.labels = &label_;
    request_.label_count = by_label ? 1 : 0;
    request_.password = by_label ? nullptr : "a fairly long secret";
  }

  // Leaves a resource in the pool for this key.
  void introduce(const std::string &key) {
    must(forebay_release_labelled, borrow(key), &label_, request_.label_count);
  }

  forebay_conn borrow(const std::string &key) {
    (by_label_ ? label_.value : request_.user) = key.c_str();
    forebay_conn conn = 0;
    must(forebay_acquire, pool_, &request_, &conn);
    return conn;
  }

private:
  bool by_label_;
  forebay_pool pool_ = 0;
  forebay_label label_{"tenant", ""};
  forebay_request request_{};
};

std::string key_of(size_t number) { return "tenant_" + std::to_string(number); }

void time_borrows(KeyedPool &pool, size_t key_count) {
  constexpr size_t kBatch = 10'000;
  std::vector<std::string> keys;
  for (size_t index = 0; index < std::max(kBatch, key_count); ++index) {
    keys.push_back(key_of(index % key_count));
    pool.introduce(keys.back());
  }
  std::ranges::shuffle(keys, std::minstd_rand(key_count));
  serve([&] {
    for (const std::string &key : keys) {
      must(forebay_release, pool.borrow(key));
    }
    return keys.size();
  });
}

} // namespace
} // namespace bench

int main(int argc, char **argv) try {
  using namespace bench;
  if (argc != 4) {
    fail("arguments: users|labels time|churn SIZE");
  }
  KeyedPool pool(std::string(argv[1]) == "labels", argv[3]);
  if (std::string(argv[2]) == "time") {
    time_borrows(pool, std::stoul(argv[3]));
  } else {
    serve_new_keys([&](size_t number) { pool.introduce(key_of(number)); });
  }
} catch (const std::exception &error) {
  bench::fail(error.what());
}
