# The library, fovea::fovea, and the command. Neither links LibTorch.

find_package(CLI11 REQUIRED)
find_package(dnnl REQUIRED)
find_package(indicators REQUIRED)
find_package(OpenMP REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(VIPS REQUIRED IMPORTED_TARGET vips-cpp)
pkg_check_modules(PLUMBING REQUIRED IMPORTED_TARGET libcurl libdeflate libjpeg)

add_library(fovea STATIC
  src/data/dataset.cc
  src/data/table.cc
  src/graph/onednn_interpreter.cc
  src/graph/onednn_plan.cc
  src/image/encode.cc
  src/image/format.cc
  src/image/image.cc
  src/image/jpeg_damage.cc
  src/image/overlay.cc
  src/image/vips.cc
  src/metrics/evaluate.cc
  src/models/bundled.cc
  src/models/hub.cc
  src/models/registry.cc
  src/predict/batch.cc
  src/predict/benchmark.cc
  src/predict/inputs.cc
  src/predict/prediction.cc
  src/predict/predictor.cc)
add_library(fovea::fovea ALIAS fovea)
target_compile_features(fovea PUBLIC cxx_std_20)
target_include_directories(fovea PUBLIC include)
target_link_libraries(fovea PRIVATE
  fovea-core DNNL::dnnl OpenMP::OpenMP_CXX PkgConfig::VIPS PkgConfig::PLUMBING)

# The weights are optional, for those who may not ship what was learned from the data: see the model
# card. A glob notices when the file comes or goes.
file(GLOB default_model CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/default.safetensors)
if(default_model)
  set_source_files_properties(src/models/bundled.cc PROPERTIES
    COMPILE_DEFINITIONS FOVEA_DEFAULT_MODEL="${default_model}"
    OBJECT_DEPENDS ${default_model})
endif()

add_library(fovea-command STATIC src/cli/command.cc src/cli/progress.cc)
target_include_directories(fovea-command PUBLIC src)
target_compile_definitions(fovea-command PRIVATE FOVEA_VERSION="${PROJECT_VERSION}")
target_link_libraries(fovea-command PUBLIC fovea CLI11::CLI11 nlohmann_json::nlohmann_json
                                    PRIVATE indicators::indicators)

add_executable(fovea-cli
  src/cli/bench.cc
  src/cli/eval.cc
  src/cli/main.cc
  src/cli/models.cc
  src/cli/predict.cc
  src/cli/train.cc)
set_target_properties(fovea-cli PROPERTIES OUTPUT_NAME fovea)
target_link_libraries(fovea-cli PRIVATE fovea-command)
