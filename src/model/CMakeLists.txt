# Model files, pre- and postprocessing, and tiling.
fovea_folder(
  SOURCES heads.cc heads.h input_stage.cc input_stage.h loaded_network.cc loaded_network.h model.cc model.h
    output_stage.cc output_stage.h patches.cc patches.h perceptual_hash.cc perceptual_hash.h
    postprocessor.cc postprocessor.h pretrained.cc pretrained.h provenance.cc provenance.h
    stage_json.cc stage_json.h tiling.cc tiling.h
  USES backends gaze
  TESTS heads_test.cc model_test.cc output_stage_test.cc perceptual_hash_test.cc tiling_test.cc
  TESTS_USE backends/cpu)
