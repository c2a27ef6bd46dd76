# The HTTP API and its page.
add_library(app-server STATIC access.cc access_log.cc api.cc http.cc media.cc metrics.cc server.cc)
target_compile_definitions(app-server PRIVATE FOVEA_VERSION="${PROJECT_VERSION}")
target_include_directories(app-server SYSTEM PRIVATE ${BEAST} ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(app-server PUBLIC app-common)

# The page's files, as an array in a header.
set(page_files "")
macro(add_page_file path type)
  cmake_path(SET file ${CMAKE_CURRENT_SOURCE_DIR}/${path})
  cmake_path(GET file FILENAME name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} bytes HEX)
  file(SIZE ${file} size)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
  string(APPEND page_files "{\"${name}\", \"${type}\", {\"${bytes}\", ${size}}},\n")
endmacro()
add_page_file(../../examples/astronaut.jpg image/jpeg)
add_page_file(page/icon.svg image/svg+xml)
add_page_file(page/index.html text/html)
add_page_file(page/openapi.json application/json)
add_page_file(page/page.css text/css)
foreach(script boxes density page server)
  add_page_file(page/${script}.js text/javascript)
endforeach()
file(CONFIGURE OUTPUT generated/page_files.h @ONLY CONTENT "#include <string_view>
struct PageFile { std::string_view name, type, bytes; };
inline constexpr PageFile kPageFiles[] = {\n@page_files@};\n")
