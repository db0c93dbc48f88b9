function(add_bench name)
  add_executable(bench_${name} native/${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE Threads::Threads ${ARGN})
endfunction()

add_bench(bare odbc)
add_bench(borrow forebay)
add_bench(query forebay)
add_bench(scale forebay_manager)
