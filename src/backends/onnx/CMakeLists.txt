# Export to ONNX.
fovea_folder(
  SOURCES onnx_file.cc onnx_file.h onnx_filters.cc onnx_filters.h onnx_writer.cc onnx_writer.h
  USES graph)
