# Prediction: oneDNN, and a few kernels of our own.
fovea_folder(
  SOURCES arena.h attention.cc attention.h cpu_backend.cc cpu_backend.h fusion.cc fusion.h
    host_ops.cc host_ops.h kernels.cc kernels.h lowering.cc merge_factors.cc merge_factors.h
    packed_graph.cc packed_graph.h plan.cc plan.h plan_builder.cc plan_builder.h postprocess.cc
    postprocess.h program.cc program.h quantisation.cc quantisation.h threads.cc threads.h
  USES backends
  LINKS DNNL::dnnl
  TESTS arena_test.cc)
