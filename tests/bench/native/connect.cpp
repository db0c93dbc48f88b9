// Connects and releases through the shared library, with no pool opened.

#include "abi.h"

int main(int argc, char **argv) {
  using namespace bench;
  if (argc != 3) {
    fail("arguments: time|spellings|strings CONNECTION_STRING");
  }
  const auto use = [](const std::string &connection_string) {
    forebay_conn conn = 0;
    must(forebay_connect, connection_string.c_str(), nullptr, 0, nullptr, &conn);
    must(forebay_release, conn);
  };
  const std::string mode = argv[1];
  const std::string connection_string = argv[2];
  if (mode == "time") {
    serve([&] {
      constexpr int kBatch = 1000;
      for (int i = 0; i < kBatch; ++i) {
        use(connection_string);
      }
      return kBatch;
    });
    return 0;
  }
  serve_new_keys([&](size_t number) {
    // Spaces and semicolons at the end change nothing, while a keyword calls for another pool.
    std::string ending = mode == "strings" ? ";Number=" + std::to_string(number) : ";";
    for (; mode == "spellings" && number > 0; number /= 2) {
      ending += number % 2 == 0 ? ' ' : ';';
    }
    use(connection_string + ending);
  });
}
