# A script: fails if any of FILES has an #include "..." that is not among ALLOWED.
cmake_minimum_required(VERSION 4.4)

foreach(file ${FILES})
  file(STRINGS ${file} lines REGEX "^#include \"")
  foreach(line ${lines})
    string(REGEX REPLACE "^#include \"([^\"]*)\".*" "\\1" header "${line}")
    if(NOT header IN_LIST ALLOWED)
      message(SEND_ERROR "${file} includes ${header}, which is in no folder that its CMakeLists.txt uses.")
    endif()
  endforeach()
endforeach()
