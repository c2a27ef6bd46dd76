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
  src/predict/analysis.cc
  src/attention/backdrop.cc
  src/imgproc/boxes.cc
  src/attention/crop.cc
  src/predict/region_file.cc
  src/attention/region_index.cc
  src/attention/regions.cc
  src/predict/screens.cc
  src/attention/hot_spots.cc
  src/dataset/dataset.cc
  src/dataset/description.cc
  src/dataset/fixation_table.cc
  src/dataset/gaze_maps.cc
  src/dataset/map_files.cc
  src/dataset/split.cc
  src/io/staged_folder.cc
  src/dataset/study.cc
  src/tables/table.cc
  src/tables/text_file.cc
  src/backends/cpu/host_ops.cc
  src/backends/cpu/attention.cc
  src/backends/cpu/cpu_backend.cc
  src/backends/cpu/merge_factors.cc
  src/backends/cpu/packed_graph.cc
  src/backends/cpu/plan.cc
  src/backends/cpu/program.cc
  src/backends/cpu/threads.cc
  src/backends/onnx/onnx_file.cc
  src/backends/onnx/onnx_writer.cc
  src/codecs/background.cc
  src/codecs/bmp.cc
  src/codecs/colour.cc
  src/codecs/decoder.cc
  src/codecs/encode.cc
  src/codecs/exif.cc
  src/codecs/format.cc
  src/codecs/heif.cc
  src/codecs/image.cc
  src/codecs/jpeg.cc
  src/io/npy.cc
  src/imgproc/overlay.cc
  src/codecs/png.cc
  src/codecs/profile.cc
  src/codecs/samples.cc
  src/codecs/save.cc
  src/codecs/render_text.cc
  src/codecs/tiff.cc
  src/codecs/vips.cc
  src/codecs/vips_fork.cc
  src/codecs/webp.cc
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
  src/eval/candidate.cc
  src/eval/ceiling.cc
  src/eval/centre_bias.cc
  src/metrics/emd.cc
  src/eval/evaluate.cc
  src/eval/evaluator.cc
  src/metrics/metric.cc
  src/eval/mixture.cc
  src/metrics/ranking.cc
  src/eval/seen.cc
  src/eval/shuffled.cc
  src/eval/statistics.cc
  src/eval/scoring.cc
  src/predict/bundled.cc
  src/classical/aim.cc
  src/fit/aim_basis.cc
  src/classical/centre.cc
  src/classical/gbvs.cc
  src/classical/itti.cc
  src/classical/judd.cc
  src/classical/judd_features.cc
  src/classical/operations.cc
  src/classical/spectral_residual.cc
  src/predict/export.cc
  src/predict/hub.cc
  src/predict/registry.cc
  src/net/digest.cc
  src/net/download.cc
  src/net/hub_client.cc
  src/net/transfer.cc
  src/fit/adapt.cc
  src/pipeline/analysis_json.cc
  src/pipeline/batch.cc
  src/pipeline/batch_plan.cc
  src/pipeline/batch_worker.cc
  src/predict/benchmark.cc
  src/pipeline/footprint.cc
  src/pipeline/inputs.cc
  src/pipeline/journal.cc
  src/inference/loaded_network.cc
  src/pipeline/output_names.cc
  src/gaze/prediction.cc
  src/predict/predictor.cc
  src/fit/stage_fit.cc
  src/report/drafts.cc
  src/tables/escape.cc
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
set_source_files_properties(src/predict/bundled.cc PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated
  OBJECT_DEPENDS "${models}")

# The published networks' weights are data files, which src/predict/registry.cc looks for above the
# binary.
if(CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  cmake_path(GET CMAKE_RUNTIME_OUTPUT_DIRECTORY PARENT_PATH build_prefix)
else()
  set(build_prefix ${CMAKE_BINARY_DIR})
endif()
file(MAKE_DIRECTORY ${build_prefix}/share/fovea)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models ${build_prefix}/share/fovea/weights SYMBOLIC)
