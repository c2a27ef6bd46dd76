cmake_minimum_required(VERSION 4.4)

project(fovea VERSION 0.3.0 LANGUAGES CXX)

option(FOVEA_LIBRARY "Build the library and the command. Without it, only the layers from pixels to numbers" ON)
option(FOVEA_TRAINER "Build training, which needs LibTorch" OFF)
option(FOVEA_PYTHON "Build the Python module. It needs the library" OFF)
option(FOVEA_TESTS "Build the tests. They need the library" OFF)
option(FOVEA_BUNDLE "Build for packaging/bundle, which supplies the libraries" OFF)
option(FOVEA_SANITIZE "Build with AddressSanitizer and UBSan, for libFuzzer. It needs Clang" OFF)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()
# conda-forge's cross-compiler for Arm is a release behind.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16 AND NOT CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "fovea needs GCC 16, and this is ${CMAKE_CXX_COMPILER_VERSION}. `make` installs it.")
endif()
set(CMAKE_CXX_STANDARD 23) # The public headers need only C++20.
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden) # Only include/fovea says otherwise.
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Wmissing-declarations -fopenmp-simd)
if(FOVEA_SANITIZE)
  add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all
                      -fsanitize=address,undefined,float-cast-overflow,fuzzer-no-link)
  add_link_options(-fsanitize=address,undefined)
endif()

# The build is laid out as an installation is, with lib and share beside bin.
if(CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  cmake_path(GET CMAKE_RUNTIME_OUTPUT_DIRECTORY PARENT_PATH build_prefix)
else()
  set(build_prefix ${PROJECT_BINARY_DIR})
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${build_prefix}/bin)
endif()
add_custom_target(fovea-modules)

include(cmake/dependencies.cmake)
include(cmake/folder.cmake)

# The weights are optional, for those who may not ship what was learned from the data: see the model
# card. A glob notices when a file comes or goes.
file(GLOB all_weights CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/*.safetensors)
set(bundled_weights ${all_weights})
list(FILTER bundled_weights INCLUDE REGEX "/(default|best|aim|judd|centre)\\.safetensors$")

if(FOVEA_TESTS)
  enable_testing()
  include(GoogleTest)
  add_custom_target(library-tests)
  add_custom_target(training-tests)
endif()

add_subdirectory(src)
if(NOT FOVEA_LIBRARY)
  return()
endif()

# The library as a program sees it: include/fovea, and nothing of src. It does not link LibTorch.
get_property(folders GLOBAL PROPERTY FOVEA_FOLDERS)
list(JOIN folders , whole)
file(CONFIGURE OUTPUT generated/empty.cc CONTENT "")
add_library(fovea SHARED ${PROJECT_BINARY_DIR}/generated/empty.cc)
add_library(fovea::fovea ALIAS fovea)
add_dependencies(fovea fovea-modules)
target_compile_features(fovea INTERFACE cxx_std_20)
target_include_directories(fovea INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(fovea PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${whole}>")
# The standard library's templates would be exported too.
target_link_options(fovea PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map,-Bsymbolic-functions)
set_target_properties(fovea PROPERTIES
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${build_prefix}/lib
  LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,${whole}"
  EXPORT_COMPILE_COMMANDS OFF)

add_subdirectory(apps)
if(FOVEA_PYTHON)
  add_subdirectory(python)
endif()
if(FOVEA_TESTS)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
