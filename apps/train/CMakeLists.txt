# fovea-train, which `fovea train` runs.
add_executable(fovea-trainer main.cc)
set_target_properties(fovea-trainer PROPERTIES OUTPUT_NAME fovea-train)
add_library(fovea-train-api INTERFACE)
target_link_libraries(fovea-train-api INTERFACE $<LINK_ONLY:fovea-train>)
target_link_libraries(fovea-trainer PRIVATE app-common fovea-train-api)
add_dependencies(fovea-trainer fovea-modules)
