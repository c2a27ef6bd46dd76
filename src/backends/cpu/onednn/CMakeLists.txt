# A module that runs any graph on oneDNN's primitives, in fp32, bf16 or int8.
fovea_folder(MODULE
  SOURCES attention.cc attention.h attention_kernels.cc attention_kernels.h host_ops.cc host_ops.h kernels.cc kernels.h lowering.cc
    merge_factors.cc merge_factors.h onednn_backend.cc packed_graph.cc packed_graph.h plan.cc plan.h
    plan_builder.cc plan_builder.h program.cc program.h quantisation.cc quantisation.h threads.cc
    threads.h
  USES backends/cpu
  LINKS DNNL::dnnl)
