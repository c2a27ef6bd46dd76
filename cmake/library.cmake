# The library, fovea::fovea. It does not link LibTorch.

find_package(dnnl REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(VIPS REQUIRED IMPORTED_TARGET vips-cpp)
pkg_check_modules(PLUMBING REQUIRED IMPORTED_TARGET
  lcms2 libarchive libcrypto libcurl libheif libisal libjpeg libtiff-4)
find_library(MATIO matio REQUIRED) # Its pkg-config file names one that HDF5 does not ship.
find_path(LEMON lemon/network_simplex.h REQUIRED)

add_library(fovea STATIC
  src/attention/analysis.cc
  src/attention/backdrop.cc
  src/attention/boxes.cc
  src/attention/crop.cc
  src/attention/region_file.cc
  src/attention/region_index.cc
  src/attention/regions.cc
  src/attention/screens.cc
  src/attention/shares.cc
  src/data/dataset.cc
  src/data/description.cc
  src/data/fixation_table.cc
  src/data/gaze_maps.cc
  src/data/map_files.cc
  src/data/split.cc
  src/data/staged_folder.cc
  src/data/study.cc
  src/data/table.cc
  src/data/text_file.cc
  src/graph/host_ops.cc
  src/graph/onednn_attention.cc
  src/graph/onednn_interpreter.cc
  src/graph/onednn_merge.cc
  src/graph/onednn_network.cc
  src/graph/onednn_plan.cc
  src/graph/onednn_program.cc
  src/graph/onednn_threads.cc
  src/graph/onnx_file.cc
  src/graph/onnx_interpreter.cc
  src/image/background.cc
  src/image/bmp.cc
  src/image/colour.cc
  src/image/decoder.cc
  src/image/encode.cc
  src/image/exif.cc
  src/image/format.cc
  src/image/heif.cc
  src/image/image.cc
  src/image/jpeg.cc
  src/image/npy.cc
  src/image/overlay.cc
  src/image/png.cc
  src/image/profile.cc
  src/image/samples.cc
  src/image/save.cc
  src/image/text.cc
  src/image/tiff.cc
  src/image/vips.cc
  src/image/vips_fork.cc
  src/image/webp.cc
  src/import/archive.cc
  src/import/fetch.cc
  src/import/import.cc
  src/import/public/dut_omron.cc
  src/import/public/fixation_matrices.cc
  src/import/public/mat_file.cc
  src/import/public/mit1003.cc
  src/import/public/nus.cc
  src/import/public/salicon.cc
  src/import/public/sets.cc
  src/import/public/withheld.cc
  src/import/selection.cc
  src/import/trackers/exports.cc
  src/import/trackers/eyelink_asc.cc
  src/import/trackers/eyelink_report.cc
  src/import/trackers/gazepoint.cc
  src/import/trackers/matching.cc
  src/import/trackers/named_columns.cc
  src/import/trackers/pictures.cc
  src/import/trackers/placement.cc
  src/import/trackers/pupil.cc
  src/import/trackers/recording.cc
  src/import/trackers/smi.cc
  src/import/trackers/table_checks.cc
  src/import/trackers/tobii.cc
  src/import/trackers/trials.cc
  src/import/trackers/unread_formats.cc
  src/metrics/candidate.cc
  src/metrics/ceiling.cc
  src/metrics/centre_bias.cc
  src/metrics/emd.cc
  src/metrics/evaluate.cc
  src/metrics/judge.cc
  src/metrics/metric.cc
  src/metrics/mixture.cc
  src/metrics/ranking.cc
  src/metrics/seen.cc
  src/metrics/shuffled.cc
  src/metrics/statistics.cc
  src/metrics/truth.cc
  src/models/bundled.cc
  src/models/classical/aim.cc
  src/models/classical/aim_basis.cc
  src/models/classical/centre.cc
  src/models/classical/gbvs.cc
  src/models/classical/itti.cc
  src/models/classical/judd.cc
  src/models/classical/judd_features.cc
  src/models/classical/operations.cc
  src/models/classical/spectral_residual.cc
  src/models/export.cc
  src/models/hub.cc
  src/models/registry.cc
  src/net/digest.cc
  src/net/download.cc
  src/net/hub_client.cc
  src/net/transfer.cc
  src/predict/adapt.cc
  src/predict/analysis_json.cc
  src/predict/batch.cc
  src/predict/batch_plan.cc
  src/predict/batch_worker.cc
  src/predict/benchmark.cc
  src/predict/footprint.cc
  src/predict/inputs.cc
  src/predict/journal.cc
  src/predict/loaded_network.cc
  src/predict/output_names.cc
  src/predict/prediction.cc
  src/predict/predictor.cc
  src/predict/stage_fit.cc
  src/report/drafts.cc
  src/report/escape.cc
  src/report/html.cc
  src/report/json.cc
  src/report/page.cc
  src/report/plot.cc
  src/report/sheet.cc
  src/report/short_names.cc
  src/report/tables.cc)
add_library(fovea::fovea ALIAS fovea)
target_compile_features(fovea PUBLIC cxx_std_20)
target_include_directories(fovea PUBLIC include)
target_link_libraries(fovea PRIVATE
  fovea-core DNNL::dnnl Eigen3::Eigen PkgConfig::VIPS PkgConfig::PLUMBING
  ${MATIO})
target_include_directories(fovea SYSTEM PRIVATE ${LEMON})
set_source_files_properties(src/predict/predictor.cc PROPERTIES
  COMPILE_DEFINITIONS FOVEA_VERSION="${PROJECT_VERSION}")

# The weights are optional, for those who may not ship what was learned from the data: see the model
# card. A glob notices when a file comes or goes.
file(GLOB models CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/*.safetensors)
list(FILTER models INCLUDE REGEX "/(default|best|aim|judd|centre)\\.safetensors$")
list(TRANSFORM models REPLACE "^(.*/([a-z]+)\\.safetensors)$" " X(\\2, \"\\1\")" OUTPUT_VARIABLE entries)
list(JOIN entries "" entries)
file(CONFIGURE OUTPUT generated/bundled_models.h CONTENT "#define FOVEA_MODELS(X)@entries@\n" @ONLY)
set_source_files_properties(src/models/bundled.cc PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated
  OBJECT_DEPENDS "${models}")

# The published networks' weights are data files, which src/models/registry.cc looks for above the
# binary.
if(CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  cmake_path(GET CMAKE_RUNTIME_OUTPUT_DIRECTORY PARENT_PATH build_prefix)
else()
  set(build_prefix ${CMAKE_BINARY_DIR})
endif()
file(MAKE_DIRECTORY ${build_prefix}/share/fovea)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models ${build_prefix}/share/fovea/weights SYMBOLIC)
