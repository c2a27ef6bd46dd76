# The Backend interface.
fovea_folder(
  SOURCES backend.cc backend.h precision.cc
  PUBLIC precision.h
  USES graph)
