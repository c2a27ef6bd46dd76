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
  src/base/budget.cc
  src/base/error.cc
  src/io/files.cc
  src/io/json.cc
  src/base/machine.cc
  src/base/parallel.cc
  src/io/partial.cc
  src/backends/precision.cc
  src/imgproc/resample.cc
  src/pipeline/supervisor.cc
  src/base/thread_pool.cc
  src/pipeline/worker_process.cc
  src/backends/cpu/fusion.cc
  src/graph/graph.cc
  src/graph/graph_json.cc
  src/graph/low_rank.cc
  src/backends/cpu/quantisation.cc
  src/io/safetensors.cc
  src/metrics/field.cc
  src/metrics/metrics.cc
  src/metrics/fixation_maps.cc
  src/metrics/map_with_stats.cc
  src/networks/backbone.cc
  src/networks/deepnet.cc
  src/networks/dinov2.cc
  src/networks/dva.cc
  src/model/input_stage.cc
  src/networks/mobilenet.cc
  src/model/model.cc
  src/networks/mr_cnn.cc
  src/networks/network.cc
  src/model/output_stage.cc
  src/model/patches.cc
  src/model/perceptual_hash.cc
  src/model/provenance.cc
  src/networks/pyramid.cc
  src/networks/readout.cc
  src/networks/resnet.cc
  src/networks/segnet.cc
  src/networks/shallownet.cc
  src/model/stage_json.cc
  src/networks/vgg16.cc
  src/networks/vgg16_fusion.cc
  src/model/tiling.cc)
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
