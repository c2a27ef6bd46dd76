# The benchmarks that time parts which have no command. The others are Python scripts.
add_executable(bench-supervision EXCLUDE_FROM_ALL supervision.cc)
target_link_libraries(bench-supervision PRIVATE app-common fovea-dataset)
add_dependencies(bench-supervision fovea-modules)

add_executable(bench-library EXCLUDE_FROM_ALL library.cc)
target_link_libraries(bench-library PRIVATE fovea::fovea)
add_dependencies(bench-library fovea-modules)

add_executable(bench-peak EXCLUDE_FROM_ALL peak.cc)

if(FOVEA_TRAINER)
  add_executable(bench-backends EXCLUDE_FROM_ALL backends.cc)
  target_compile_definitions(bench-backends PRIVATE FOVEA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(bench-backends PRIVATE app-common fovea-backends-torch fovea-dataset)
  add_dependencies(bench-backends fovea-modules)
endif()
