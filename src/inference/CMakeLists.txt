# A loaded model: pixels in, a Prediction out. Or an ONNX file.
fovea_folder(
  SOURCES loaded_model.cc loaded_model.h onnx_export.cc onnx_export.h
  USES backends/cpu backends/onnx classical gaze model)
