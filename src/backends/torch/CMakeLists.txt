# Training, and the reference for the other backends: LibTorch.
fovea_folder(
  SOURCES depthwise.cc depthwise.h depthwise_kernels.cc depthwise_kernels.h
    torch_backend.cc torch_backend.h torch_ops.cc torch_ops.h
  USES backends
  LINKS torch
  TESTS agreement_test.cc depthwise_test.cc
  TESTS_USE backends/cpu backends/onnx networks
  TESTS_LINK onnxruntime::onnxruntime)

if(FOVEA_TESTS AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_test(NAME Int8.WithoutVnni COMMAND fovea-backends-torch-tests --gtest_filter=*Int8*)
  set_tests_properties(Int8.WithoutVnni PROPERTIES ENVIRONMENT ONEDNN_MAX_CPU_ISA=AVX2 LABELS training)
endif()
