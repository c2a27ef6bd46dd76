# The public Predictor, the list of models and the shipped weights.
fovea_folder(
  SOURCES analysis.cc benchmark.cc bundled.cc bundled.h crop.cc export.cc hub.cc hub.h overlay.cc
    predictor.cc region_file.cc registry.cc registry.h screens.cc screens.h weight_files.cc
    weight_files.h
  PUBLIC analysis.h benchmark.h crop.h export.h model_info.h predictor.h regions.h
  USES attention codecs inference net networks tables
  TESTS export_test.cc overlay_test.cc registry_test.cc
  TESTS_LINK onnxruntime::onnxruntime)
set_source_files_properties(predictor.cc PROPERTIES COMPILE_DEFINITIONS FOVEA_VERSION="${PROJECT_VERSION}")

# Our own models and the classical methods' numbers are linked in.
list(TRANSFORM bundled_weights REPLACE "^(.*/([a-z]+)\\.safetensors)$" " X(\\2, \"\\1\")" OUTPUT_VARIABLE entries)
list(JOIN entries "" entries)
file(CONFIGURE OUTPUT generated/bundled_models.h CONTENT "#define FOVEA_MODELS(X)@entries@\n" @ONLY)
set_source_files_properties(bundled.cc PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated
  OBJECT_DEPENDS "${bundled_weights}")

# The published networks' are data files, which weight_files.cc looks for above the binary.
if(CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  cmake_path(GET CMAKE_RUNTIME_OUTPUT_DIRECTORY PARENT_PATH build_prefix)
else()
  set(build_prefix ${CMAKE_BINARY_DIR})
endif()
file(MAKE_DIRECTORY ${build_prefix}/share/fovea)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models ${build_prefix}/share/fovea/weights SYMBOLIC)
