# Prediction: our own fused int8 kernels, the output stage, and the way to oneDNN.
fovea_folder(
  SOURCES arena.h cpu_backend.cc cpu_backend.h fused_network.cc fused_network.h fusion.cc fusion.h
    kernels.cc kernels.h layer_plan.cc layer_plan.h layers.cc layers.h levels-inl.h map_view.h onednn.h
    packed_network.h packing.cc packing.h postprocess.cc postprocess.h recent.h
  USES backends
  TESTS arena_test.cc fused_network_test.cc)

if(FOVEA_TESTS AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  foreach(isa SSE41 AVX2 AVX2_VNNI AVX512_CORE)
    add_test(NAME FusedNetwork.${isa} COMMAND fovea-backends-cpu-tests --gtest_filter=FusedNetwork.*)
    set_tests_properties(FusedNetwork.${isa} PROPERTIES ENVIRONMENT ONEDNN_MAX_CPU_ISA=${isa} LABELS library)
  endforeach()
endif()
