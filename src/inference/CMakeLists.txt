# A loaded model: pixels in, a Prediction out. Or an ONNX file.
fovea_folder(
  SOURCES loaded_model.cc loaded_model.h onnx_export.cc onnx_export.h
  USES backends/cpu backends/onnx classical gaze model)

add_executable(fovea-prepack prepack_main.cc)
set_target_properties(fovea-prepack PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(fovea-prepack PRIVATE fovea-backends-cpu fovea-model)

add_executable(inference-check EXCLUDE_FROM_ALL inference_check.cc)
target_link_libraries(inference-check PRIVATE fovea-inference)
