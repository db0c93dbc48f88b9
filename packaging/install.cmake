include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Forebay)
install(TARGETS forebay EXPORT Forebay)
install(FILES capi/include/forebay.h TYPE INCLUDE)
install(EXPORT Forebay NAMESPACE Forebay:: FILE ForebayConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(ForebayConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ForebayConfigVersion.cmake DESTINATION ${package_folder})

# Relative to the .pc file, so that `cmake --install --prefix` works.
file(RELATIVE_PATH pc_to_headers
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(packaging/forebay.pc.in forebay.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/forebay.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
