# The graph of a network, with shape inference and calibration. No backend.
fovea_folder(
  SOURCES calibration.cc calibration.h constant_folding.cc constant_folding.h dataflow.cc
    dataflow.h graph.cc graph.h graph_json.cc graph_json.h low_rank.cc low_rank.h ops.cc ops.h
    shape_inference.cc shape_inference.h weights.cc weights.h
  USES io
  TESTS graph_test.cc)
