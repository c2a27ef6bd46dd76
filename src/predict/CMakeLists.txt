# The public Predictor, the list of models and the shipped weights.
fovea_folder(
  SOURCES analysis.cc animation.cc animation.h benchmark.cc bundled.cc bundled.h crop.cc export.cc hub.cc hub.h overlay.cc
    predictor.cc region_file.cc registry.cc registry.h screens.cc screens.h weight_files.cc
    weight_files.h
  PUBLIC analysis.h benchmark.h crop.h export.h model_info.h predictor.h regions.h
  USES attention codecs inference net networks tables
  TESTS export_test.cc overlay_test.cc registry_test.cc
  TESTS_LINK onnxruntime::onnxruntime)
set_source_files_properties(predictor.cc PROPERTIES COMPILE_DEFINITIONS FOVEA_VERSION="${PROJECT_VERSION}")

# Our own models and the classical methods' numbers are linked in.
list(TRANSFORM bundled_weights REPLACE "^(.*/([a-z]+)\\.safetensors)$" " X(\\2, \"\\1\")" OUTPUT_VARIABLE entries)
if(${PROJECT_SOURCE_DIR}/models/default.safetensors IN_LIST bundled_weights)
  set(stages ${CMAKE_CURRENT_BINARY_DIR}/generated/default.stages)
  set(network ${CMAKE_CURRENT_BINARY_DIR}/generated/default.network)
  add_custom_command(OUTPUT ${stages} ${network}
    COMMAND fovea-prepack ${PROJECT_SOURCE_DIR}/models/default.safetensors ${stages} ${network}
    DEPENDS fovea-prepack ${PROJECT_SOURCE_DIR}/models/default.safetensors VERBATIM)
  list(APPEND entries " X(default_stages, \"${stages}\") X(default_network, \"${network}\")")
  list(APPEND bundled_weights ${stages} ${network})
endif()
list(JOIN entries "" entries)
file(CONFIGURE OUTPUT generated/bundled_models.h CONTENT "#define FOVEA_MODELS(X)@entries@\n" @ONLY)
set_source_files_properties(bundled.cc PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated
  OBJECT_DEPENDS "${bundled_weights}")

# The published networks' are data files, which weight_files.cc looks for above the binary.
file(MAKE_DIRECTORY ${build_prefix}/share/fovea)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models ${build_prefix}/share/fovea/weights SYMBOLIC)
