# Configure with clang and -DFOREBAY_SANITIZE=fuzzer-no-link,address,undefined.
# `fuzzers` builds them all. Each finds its words in <name>.dict, beside its source.
add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE forebay_manager)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
