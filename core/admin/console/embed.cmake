# Writes `output`, the definition of assets.h, from the `files` of page/.

set(type_.css "text/css")
set(type_.html "text/html")
set(type_.js "text/javascript")
set(type_.svg "image/svg+xml")
set(type_ "text/plain")

foreach(file ${files})
  cmake_path(GET file EXTENSION LAST_ONLY extension)
  if(NOT DEFINED type_${extension})
    message(STATUS "Leaving out ${file}, whose type is unknown")
    continue()
  endif()
  file(READ ${CMAKE_CURRENT_LIST_DIR}/page/${file} digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${digits}")
  string(APPEND entries "{\"/${file}\", \"${type_${extension}}; charset=utf-8\", \"${bytes}\"sv},\n")
endforeach()

file(WRITE ${output} "#include \"admin/console/assets.h\"

std::span<const forebay::admin::console::Asset> forebay::admin::console::assets() {
using namespace std::literals;
static constexpr Asset kAssets[] = {\n${entries}};
return kAssets;
}
")
