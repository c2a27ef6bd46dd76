# The command, with its server and page.

find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)

add_library(fovea-command STATIC apps/common/command.cc apps/common/progress.cc apps/common/signals.cc)
target_include_directories(fovea-command PUBLIC src apps)
target_compile_definitions(fovea-command PRIVATE FOVEA_VERSION="${PROJECT_VERSION}")
target_link_libraries(fovea-command PUBLIC fovea CLI11::CLI11 nlohmann_json::nlohmann_json
                                    PRIVATE indicators::indicators)

add_executable(fovea-cli
  apps/fovea/adapt.cc
  apps/fovea/bench.cc
  apps/fovea/crop.cc
  apps/fovea/data.cc
  apps/fovea/data_import.cc
  apps/fovea/eval.cc
  apps/fovea/export.cc
  apps/fovea/fit.cc
  apps/fovea/main.cc
  apps/fovea/models.cc
  apps/fovea/pictures.cc
  apps/fovea/predict.cc
  apps/fovea/regions.cc
  apps/fovea/serve.cc
  apps/fovea/train.cc
  apps/server/api.cc
  apps/server/server.cc)
set_target_properties(fovea-cli PROPERTIES OUTPUT_NAME fovea)
target_link_libraries(fovea-cli PRIVATE fovea-command)

add_executable(bench-supervision EXCLUDE_FROM_ALL bench/supervision.cc)
target_link_libraries(bench-supervision PRIVATE fovea-command)

# The header alone: its CMake package would add TLS, which the server does not use.
find_path(HTTPLIB httplib.h REQUIRED)
target_include_directories(fovea-cli SYSTEM PRIVATE ${HTTPLIB} ${PROJECT_BINARY_DIR}/page)
set_source_files_properties(apps/server/server.cc PROPERTIES COMPILE_DEFINITIONS CPPHTTPLIB_LISTEN_BACKLOG=512)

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
add_page_file(apps/server/page/icon.svg image/svg+xml)
add_page_file(apps/server/page/index.html text/html)
add_page_file(apps/server/page/openapi.json application/json)
add_page_file(apps/server/page/page.css text/css)
foreach(script boxes density page server)
  add_page_file(apps/server/page/${script}.js text/javascript)
endforeach()
file(CONFIGURE OUTPUT page/page_files.h @ONLY CONTENT "#include <string_view>
struct PageFile { std::string_view name, type, bytes; };
inline constexpr PageFile kPageFiles[] = {\n@page_files@};\n")
