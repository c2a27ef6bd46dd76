# The command, with its server and page.

find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)

add_library(fovea-command STATIC src/cli/command.cc src/cli/progress.cc src/cli/signals.cc)
target_include_directories(fovea-command PUBLIC src)
target_compile_definitions(fovea-command PRIVATE FOVEA_VERSION="${PROJECT_VERSION}")
target_link_libraries(fovea-command PUBLIC fovea CLI11::CLI11 nlohmann_json::nlohmann_json
                                    PRIVATE indicators::indicators)

add_executable(fovea-cli
  src/cli/adapt.cc
  src/cli/bench.cc
  src/cli/crop.cc
  src/cli/data.cc
  src/cli/data_import.cc
  src/cli/eval.cc
  src/cli/export.cc
  src/cli/fit.cc
  src/cli/main.cc
  src/cli/models.cc
  src/cli/pictures.cc
  src/cli/predict.cc
  src/cli/regions.cc
  src/cli/serve.cc
  src/cli/train.cc
  src/serve/api.cc
  src/serve/server.cc)
set_target_properties(fovea-cli PROPERTIES OUTPUT_NAME fovea)
target_link_libraries(fovea-cli PRIVATE fovea-command)

add_executable(bench-supervision EXCLUDE_FROM_ALL bench/supervision.cc)
target_link_libraries(bench-supervision PRIVATE fovea-command)

# The header alone: its CMake package would add TLS, which the server does not use.
find_path(HTTPLIB httplib.h REQUIRED)
target_include_directories(fovea-cli SYSTEM PRIVATE ${HTTPLIB} ${PROJECT_BINARY_DIR}/page)
set_source_files_properties(src/serve/server.cc PROPERTIES COMPILE_DEFINITIONS CPPHTTPLIB_LISTEN_BACKLOG=512)

# The page's files, as an array in a header.
set(page_files "")
macro(add_page_file path type)
  cmake_path(SET file ${PROJECT_SOURCE_DIR}/${path})
  cmake_path(GET file FILENAME name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} bytes HEX)
  file(SIZE ${file} size)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
  string(APPEND page_files "{\"${name}\", \"${type}\", {\"${bytes}\", ${size}}},\n")
endmacro()
add_page_file(examples/astronaut.jpg image/jpeg)
add_page_file(src/serve/page/icon.svg image/svg+xml)
add_page_file(src/serve/page/index.html text/html)
add_page_file(src/serve/page/openapi.json application/json)
add_page_file(src/serve/page/page.css text/css)
foreach(script boxes density page server)
  add_page_file(src/serve/page/${script}.js text/javascript)
endforeach()
file(CONFIGURE OUTPUT page/page_files.h @ONLY CONTENT "#include <string_view>
struct PageFile { std::string_view name, type, bytes; };
inline constexpr PageFile kPageFiles[] = {\n@page_files@};\n")
