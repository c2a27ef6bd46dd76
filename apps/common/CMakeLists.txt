# What the programs share: flags, exit codes, progress and signals.
add_library(app-common STATIC cli11.cc command.cc progress.cc signals.cc)
fovea_unify(app-common)
target_include_directories(app-common PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(app-common PUBLIC CLI11_COMPILE PRIVATE FOVEA_VERSION="${PROJECT_VERSION}")
target_link_libraries(app-common PUBLIC CLI11::CLI11 nlohmann_json::nlohmann_json
                                 PRIVATE indicators::indicators)
set_source_files_properties(cli11.cc PROPERTIES COMPILE_OPTIONS -O1)
