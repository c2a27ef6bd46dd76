# The programs. They see include/fovea and each other, and nothing of src.
add_subdirectory(common)
add_subdirectory(server)
add_subdirectory(fovea)
if(FOVEA_TRAINER)
  add_subdirectory(train)
endif()
