# The package fovea: python/fovea, with the module _core. In the build folder it is whole in python/.
# For the wheel this is a project of its own, built against an installed fovea for each Python.
if(NOT TARGET fovea::fovea)
  cmake_minimum_required(VERSION 4.4)
  project(fovea-python LANGUAGES CXX)
  find_package(fovea REQUIRED)
  set(stable_abi STABLE_ABI)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# A domain of its own, since other modules' nanobind may have another libstdc++.
nanobind_add_module(_core ${stable_abi} NB_DOMAIN fovea NB_SUPPRESS_WARNINGS core.cc)
target_link_libraries(_core PRIVATE fovea::fovea)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fovea)
if(stable_abi)
  install(TARGETS _core LIBRARY DESTINATION .)
  return()
endif()

set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(nanobind-static PRIVATE -w)
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/fovea/*.py ${PROJECT_SOURCE_DIR}/python/fovea/*.pyi
  ${PROJECT_SOURCE_DIR}/python/fovea/py.typed)
foreach(source ${sources})
  cmake_path(GET source FILENAME name)
  configure_file(${source} fovea/${name} COPYONLY)
endforeach()
