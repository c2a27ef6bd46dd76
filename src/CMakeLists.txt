# The layers, from the bottom up. A folder may use only those that come before it.

# With FOVEA_LIBRARY off, only what the training core needs is built.
function(add_library_folders)
  foreach(folder ${ARGN})
    if(FOVEA_LIBRARY OR folder MATCHES "^(base|imgproc|io|graph|backends|model|networks|metrics)$")
      add_subdirectory(${folder})
    endif()
    string(REPLACE / - target fovea-${folder})
    set_property(GLOBAL APPEND PROPERTY FOVEA_FOLDERS ${target})
  endforeach()
endfunction()

set(fovea_test_group library)
# Pixels in and numbers out: no codec, and no network connection.
add_library_folders(base imgproc io gaze graph backends backends/cpu backends/onnx model networks classical
                    inference attention metrics)
# Files in and files out.
add_library_folders(codecs net tables predict pipeline dataset eval fit import report)

if(FOVEA_TESTS)
  add_subdirectory(fuzz)
endif()

set(fovea_test_group training)
if(FOVEA_TRAINER)
  add_subdirectory(backends/torch)
  add_subdirectory(train/core)
  if(FOVEA_LIBRARY)
    add_subdirectory(train)
  endif()
endif()
