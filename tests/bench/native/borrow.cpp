// Borrows and returns through the shared library.

#include "abi.h"

int main(int argc, char **argv) {
  using namespace bench;
  if (argc != 3 && argc != 4) {
    fail("arguments: CONNECTION_STRING SIZE [NODES]");
  }
  const forebay_pool pool = open_full(argv[1], std::stoi(argv[2]), false, argv[3]);
  if (forebay_listener listener = 0; std::getenv("FOREBAY_ADMIN_LISTEN") != nullptr) {
    must(forebay_serve, nullptr, 0, &listener);
  }
  serve([pool] {
    constexpr int kBatch = 1000;
    for (int i = 0; i < kBatch; ++i) {
      forebay_conn conn = 0;
      must(forebay_acquire, pool, nullptr, &conn);
      must(forebay_release, conn);
    }
    return kBatch;
  });
}
