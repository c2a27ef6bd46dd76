# Atomic files, JSON, .npy, safetensors and hashes.
fovea_folder(
  SOURCES crc.cc crc.h file_format.cc files.cc files.h json.cc json.h npy.cc npy.h partial.cc
    partial.h safetensors.cc safetensors.h staged_folder.cc staged_folder.h
  PUBLIC file_format.h files.h npy.h
  USES imgproc
  LINKS nlohmann_json::nlohmann_json ZLIB::ZLIB
  TESTS files_test.cc partial_test.cc)

if(FOVEA_LIBRARY)
  target_link_libraries(fovea-io PRIVATE PkgConfig::ISAL)
else()
  set_source_files_properties(crc.cc PROPERTIES HEADER_FILE_ONLY ON) # The training core has no ISA-L.
endif()
