# The evaluator, its baselines and its statistics.
fovea_folder(
  SOURCES candidate.cc ceiling.cc ceiling.h centre_bias.cc centre_bias.h evaluate.cc evaluator.cc
    evaluator.h mixture.cc mixture.h scoring.cc scoring.h seen.cc seen.h shuffled.cc shuffled.h
    statistics.cc statistics.h
  PUBLIC candidate.h evaluate.h
  USES dataset
  TESTS ceiling_test.cc statistics_test.cc)
