# The value types: Prediction, Fixation and Scanpath.
fovea_folder(
  SOURCES prediction.cc
  PUBLIC fixation.h head.h prediction.h
  USES imgproc
  TESTS prediction_test.cc)
