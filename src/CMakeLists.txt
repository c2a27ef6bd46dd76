# The layers, from the bottom up. A folder may use only those that come before it.

function(add_library_folders)
  foreach(folder ${ARGN})
    add_subdirectory(${folder})
    string(REPLACE / - target fovea-${folder})
    set_property(GLOBAL APPEND PROPERTY FOVEA_FOLDERS ${target})
  endforeach()
endfunction()

set(fovea_test_group library)
# Pixels in and numbers out: no codec, and no network connection. They need few libraries, so the
# training core builds beside any LibTorch, and inference for another CPU.
add_library_folders(base imgproc io gaze graph backends backends/cpu backends/onnx model networks metrics)
if(Eigen3_FOUND)
  add_library_folders(classical inference attention)
endif()

if(FOVEA_LIBRARY)
  # Files in and files out.
  add_library_folders(net tables codecs predict pipeline dataset eval fit import report)
  # The modules, which nothing links.
  add_subdirectory(backends/cpu/onednn)
  add_subdirectory(codecs/vips)
endif()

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
