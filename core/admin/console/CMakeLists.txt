file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/page page/*)
list(TRANSFORM files PREPEND page/ OUTPUT_VARIABLE paths)
set(source ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
add_custom_command(OUTPUT ${source}
  COMMAND ${CMAKE_COMMAND} "-Dfiles=${files}" -Doutput=${source}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${paths} COMMENT "Embedding the console" VERBATIM)

add_library(forebay_console STATIC ${source})
set_target_properties(forebay_console PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_include_directories(forebay_console PUBLIC ${PROJECT_SOURCE_DIR}/core)
