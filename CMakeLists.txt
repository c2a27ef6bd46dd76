cmake_minimum_required(VERSION 3.25)

# pip may run without its conda environment being active. The dependencies are there all the same.
if(SKBUILD)
  cmake_path(GET Python_EXECUTABLE PARENT_PATH python_bin)
  cmake_path(GET python_bin PARENT_PATH python_prefix)
  list(APPEND CMAKE_PREFIX_PATH ${python_prefix})
  set(ENV{PATH} "${python_bin}:$ENV{PATH}")
  if(EXISTS ${python_bin}/c++)
    set(CMAKE_CXX_COMPILER ${python_bin}/c++)
  endif()
endif()

project(fovea VERSION 0.3.0 LANGUAGES CXX)

option(FOVEA_LIBRARY "Build the library and the command. Without it, only the training core" ON)
option(FOVEA_TRAINER "Build training, which needs LibTorch" OFF)
option(FOVEA_PYTHON "Build the Python module. It needs the library" OFF)
option(FOVEA_TESTS "Build the tests. They need the library" OFF)
option(FOVEA_SANITIZE "Build with AddressSanitizer and UBSan, for libFuzzer. It needs Clang" OFF)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -fopenmp-simd)
if(FOVEA_SANITIZE)
  add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all
                      -fsanitize=address,undefined,float-cast-overflow,fuzzer-no-link)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# What prediction and training share. It needs no codec, oneDNN or LibTorch.
add_library(fovea-core STATIC
  src/core/budget.cc
  src/core/error.cc
  src/core/files.cc
  src/core/json.cc
  src/core/machine.cc
  src/core/parallel.cc
  src/core/partial.cc
  src/core/precision.cc
  src/core/resample.cc
  src/core/supervisor.cc
  src/core/thread_pool.cc
  src/core/worker_process.cc
  src/graph/fusion.cc
  src/graph/graph.cc
  src/graph/graph_json.cc
  src/graph/low_rank.cc
  src/graph/quantisation.cc
  src/graph/safetensors.cc
  src/metrics/field.cc
  src/metrics/metrics.cc
  src/metrics/spots.cc
  src/metrics/surface.cc
  src/models/backbone.cc
  src/models/deepnet.cc
  src/models/dinov2.cc
  src/models/dva.cc
  src/models/input_stage.cc
  src/models/mobilenet.cc
  src/models/model.cc
  src/models/mr_cnn.cc
  src/models/network.cc
  src/models/output_stage.cc
  src/models/patches.cc
  src/models/perceptual_hash.cc
  src/models/provenance.cc
  src/models/pyramid.cc
  src/models/readout.cc
  src/models/resnet.cc
  src/models/segnet.cc
  src/models/shallownet.cc
  src/models/stage_json.cc
  src/models/vgg16.cc
  src/models/vgg16_fusion.cc
  src/models/windows.cc)
target_include_directories(fovea-core PUBLIC include src)
target_link_libraries(fovea-core PUBLIC nlohmann_json::nlohmann_json Threads::Threads
                                 PRIVATE ZLIB::ZLIB ${CMAKE_DL_LIBS})

if(FOVEA_LIBRARY)
  include(cmake/library.cmake)
  include(cmake/command.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/install.cmake)
  endif()
endif()
if(FOVEA_PYTHON)
  include(cmake/python.cmake)
endif()
if(FOVEA_TRAINER)
  include(cmake/training.cmake)
endif()
if(FOVEA_TESTS)
  enable_testing()
  include(cmake/tests.cmake)
endif()
