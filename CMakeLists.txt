cmake_minimum_required(VERSION 3.22)
project(Forebay VERSION 0.2.0 DESCRIPTION "A database connection manager" LANGUAGES C CXX)

option(FOREBAY_TESTS "Build the tests" OFF)
option(FOREBAY_BENCH "Build the benchmarks" OFF)
option(FOREBAY_FUZZ "Build the fuzzers; needs clang" OFF)
option(FOREBAY_PYTHON "Build the Python module" OFF)
set(FOREBAY_PYTHON_FOLDER "" CACHE STRING "Where, under the prefix, to install the Python package")
set(FOREBAY_SANITIZE "" CACHE STRING "Sanitizers, such as thread or address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition)
# Clang initialises the table of slots one by one, which takes more steps than it allows itself.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fconstexpr-steps=100000000>)
if(FOREBAY_SANITIZE)
  add_compile_options(-fsanitize=${FOREBAY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${FOREBAY_SANITIZE})
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)

# Only headers are needed to build; unixODBC and SQLite are loaded at run time.
function(require_header target header package)
  string(MAKE_C_IDENTIFIER "FOREBAY_${header}_DIR" folder)
  find_path(${folder} ${header})
  if(NOT ${folder})
    message(FATAL_ERROR "Forebay needs <${header}>. On Debian: apt-get install ${package}")
  endif()
  target_include_directories(${target} SYSTEM PUBLIC ${${folder}})
endfunction()

# Compiles each folder of a target as one unit, several times faster than file by file. So the files
# of a folder must not reuse one another's private names.
function(compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    # Profiles are alike on purpose, and text.cpp sets fmt up in its own way.
    if(NOT source MATCHES "/vendors/[^/]*$|/pool/text.cpp$")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# A folder of core, as a library that sees only the folders that it names.
function(add_core name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/${name}/*.cpp)
  add_library(forebay_${name} STATIC ${sources})
  set_target_properties(forebay_${name} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_include_directories(forebay_${name} PUBLIC core capi/include)
  target_link_libraries(forebay_${name} PUBLIC ${ARGN})
  compile_by_folder(forebay_${name})
endfunction()

# HTTP and JSON, for the folders that link forebay_http. Debian builds cpp-httplib with TLS.
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib IMPORTED_TARGET cpp-httplib libssl libcrypto)
find_package(nlohmann_json QUIET)
if(NOT httplib_FOUND OR NOT nlohmann_json_FOUND)
  message(FATAL_ERROR "Forebay needs cpp-httplib, OpenSSL and nlohmann/json. "
    "On Debian: apt-get install libcpp-httplib-dev libssl-dev nlohmann-json3-dev")
endif()
add_library(forebay_http INTERFACE)
target_link_libraries(forebay_http INTERFACE PkgConfig::httplib nlohmann_json::nlohmann_json)

add_core(pool Threads::Threads)
require_header(forebay_pool fmt/core.h libfmt-dev)
add_core(odbc forebay_pool ${CMAKE_DL_LIBS})
require_header(forebay_odbc sqlext.h unixodbc-dev)
require_header(forebay_odbc sqlite3ext.h libsqlite3-dev)
add_core(cluster forebay_pool forebay_http)
add_core(txn forebay_pool)
add_core(manager forebay_odbc forebay_cluster forebay_txn)
require_header(forebay_manager toml++/toml.h libtomlplusplus-dev)
add_subdirectory(core/admin/console)

file(GLOB capi_sources CONFIGURE_DEPENDS capi/*.cpp)
add_library(forebay SHARED ${capi_sources})
add_library(Forebay::forebay ALIAS forebay)
compile_by_folder(forebay)
target_link_libraries(forebay PRIVATE forebay_manager)
target_include_directories(forebay PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/capi/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(forebay PRIVATE FOREBAY_VERSION="${PROJECT_VERSION}")
# For abidiff, which reads the types from there.
if(FOREBAY_TESTS)
  target_compile_options(forebay PRIVATE -g)
endif()
# nodelete: detached workers may still be running when a host unloads the library.
target_link_options(forebay PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/capi/forebay.map LINKER:-z,nodelete)
set_target_properties(forebay PROPERTIES
  SOVERSION 1 LINK_DEPENDS ${PROJECT_SOURCE_DIR}/capi/forebay.map)

if(NOT SKBUILD)
  include(packaging/install.cmake)
endif()
if(FOREBAY_PYTHON)
  add_subdirectory(python)
endif()
if(FOREBAY_TESTS)
  enable_testing()
  add_subdirectory(tests/core)
  add_subdirectory(tests/capi)
endif()
if(FOREBAY_BENCH)
  add_subdirectory(tests/bench)
endif()
if(FOREBAY_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
