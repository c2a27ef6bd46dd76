# Data sets in fovea's layout, and their splits.
fovea_folder(
  SOURCES dataset.cc description.cc description.h fixation_table.cc fixation_table.h fractions.h
    gaze_maps.cc map_files.cc map_files.h name_table.h split.cc study.cc study.h
  PUBLIC dataset.h
  USES metrics pipeline
  TESTS dataset_test.cc)
