find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 CONFIG REQUIRED HINTS ${pybind11_hint})

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
file(GLOB object_sources CONFIGURE_DEPENDS native/objects/*.cpp)
pybind11_add_module(forebay_python NO_EXTRAS ${sources} ${object_sources})
target_include_directories(forebay_python PRIVATE native)
target_link_libraries(forebay_python PRIVATE forebay)
# At exit, CPython ends a daemon thread by unwinding it from wherever Python code runs, without the
# GIL. Built like C, these frames have no destructors to run then, and no `noexcept` to abort on.
set_source_files_properties(${object_sources} PROPERTIES COMPILE_OPTIONS -fno-exceptions)

set(package ${CMAKE_CURRENT_BINARY_DIR}/forebay)
set_target_properties(forebay_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN)

if(SKBUILD)
  install(TARGETS forebay_python forebay LIBRARY DESTINATION forebay NAMELINK_SKIP)
elseif(FOREBAY_PYTHON_FOLDER)
  include(${PROJECT_SOURCE_DIR}/packaging/python.cmake)
else()
  # With this folder of the build on PYTHONPATH, the package works without being installed.
  file(MAKE_DIRECTORY ${package})
  add_dependencies(forebay_python forebay_odbc_driver)
  file(GLOB files CONFIGURE_DEPENDS forebay/*.py forebay/*.pyi forebay/py.typed
    forebay/_cli forebay/aio forebay/sqlalchemy)
  foreach(file ${files})
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
