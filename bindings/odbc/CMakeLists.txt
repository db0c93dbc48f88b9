# It does not link the driver manager, whose function names it shares.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(forebay_odbc_driver MODULE ${sources})
require_header(forebay_odbc_driver sqlext.h unixodbc-dev)
target_link_libraries(forebay_odbc_driver PRIVATE forebay ${CMAKE_DL_LIBS})
# nodelete: the driver manager may unload a driver at each disconnect.
target_link_options(forebay_odbc_driver PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/driver.map LINKER:-z,nodelete)
set_target_properties(forebay_odbc_driver PROPERTIES
  OUTPUT_NAME forebayodbc UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/driver.map)

# Everywhere, it lies in odbc/ beside libforebay.
set_target_properties(forebay_odbc_driver PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/odbc INSTALL_RPATH $ORIGIN/..)
if(SKBUILD)
  install(TARGETS forebay_odbc_driver LIBRARY DESTINATION forebay/odbc)
else()
  install(TARGETS forebay_odbc_driver LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/odbc)
  # The template for `odbcinst -i -d -f` is filled in as it is installed, when the prefix is known.
  install(CODE "
    set(driver_path \"${CMAKE_INSTALL_LIBDIR}/odbc/libforebayodbc.so\")
    cmake_path(ABSOLUTE_PATH driver_path BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
    configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/odbcinst.ini.in\"
      \"${CMAKE_CURRENT_BINARY_DIR}/odbcinst.ini\" @ONLY)")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/odbcinst.ini
    DESTINATION ${CMAKE_INSTALL_DATADIR}/forebay)
endif()
