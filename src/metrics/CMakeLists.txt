# The formulas of the metrics.
fovea_folder(
  SOURCES emd.cc emd.h field.cc field.h fixation_maps.cc fixation_maps.h kernels.cc kernels.h
    map_with_stats.cc map_with_stats.h metric.cc metrics.cc metrics.h roc.cc roc.h
  PUBLIC metric.h
  USES imgproc
  TESTS metrics_test.cc)

if(FOVEA_LIBRARY)
  target_include_directories(fovea-metrics SYSTEM PRIVATE ${LEMON})
else()
  set_source_files_properties(emd.cc PROPERTIES HEADER_FILE_ONLY ON) # The training core has no LEMON.
endif()
