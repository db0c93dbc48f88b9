find_package(GTest REQUIRED)

# One program for each folder, named <folder>_tests and linked with that folder of core.
foreach(folder pool odbc cluster txn manager admin)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(${folder}_tests ${sources})
    compile_by_folder(${folder}_tests)
    target_compile_options(${folder}_tests PRIVATE -O0)
    target_link_libraries(${folder}_tests PRIVATE forebay_${folder} GTest::gmock_main)
    add_test(NAME ${folder} COMMAND ${folder}_tests --gtest_brief=1)
  endif()
endforeach()
# The fake clock's helpers.
target_sources(cluster_tests PRIVATE pool/rig.cpp)
target_sources(admin_tests PRIVATE pool/rig.cpp)
