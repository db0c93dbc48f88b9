# Configure with clang and -DFOREBAY_SANITIZE=fuzzer-no-link,address,undefined.
# ./dev fuzz does so, and gives each the words in <name>.dict.
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source} property.cpp)
  target_link_libraries(${name} PRIVATE forebay_manager)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
