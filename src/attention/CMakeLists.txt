# Crops, regions and screens, from a Prediction.
fovea_folder(
  SOURCES crop.cc crop.h crop_search.cc crop_search.h crop_shape.cc foreground.cc foreground.h hot_spots.cc
    hot_spots.h region_index.cc region_index.h regions.cc screens.cc screens.h subjects.cc subjects.h
    text_lines.cc text_lines.h watershed.cc
    watershed.h
  PUBLIC attention.h
  USES gaze io
  TESTS attention_test.cc)
