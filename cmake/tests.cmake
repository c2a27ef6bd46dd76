# x_test.cc sits beside x.cc. The tests of the command are in tests/, for pytest.

find_package(GTest REQUIRED)
find_package(onnxruntime REQUIRED)
include(GoogleTest)

function(fovea_add_tests name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_compile_definitions(${name} PRIVATE FOVEA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE fovea fovea-core GTest::gtest_main onnxruntime::onnxruntime)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

add_library(fovea-fuzz STATIC src/fuzz/targets.cc)
target_link_libraries(fovea-fuzz PUBLIC fovea fovea-core)
if(FOVEA_SANITIZE)
  foreach(target model npy picture table tracker)
    add_executable(fuzz-${target} src/fuzz/main.cc)
    target_compile_definitions(fuzz-${target} PRIVATE FOVEA_FUZZ_TARGET=${target})
    target_link_libraries(fuzz-${target} PRIVATE fovea-fuzz -fsanitize=fuzzer)
  endforeach()
else()
  add_library(fuzz-entry OBJECT src/fuzz/main.cc) # For the compiler's warnings and clang-tidy.
  target_compile_definitions(fuzz-entry PRIVATE FOVEA_FUZZ_TARGET=npy)
  target_link_libraries(fuzz-entry PRIVATE fovea-fuzz)
endif()

fovea_add_tests(library-tests
  src/base/budget_test.cc
  src/io/files_test.cc
  src/base/machine_test.cc
  src/imgproc/resample_test.cc
  src/pipeline/supervisor_test.cc
  src/base/thread_pool_test.cc
  src/dataset/dataset_test.cc
  src/fuzz/targets_test.cc
  src/graph/graph_test.cc
  src/import/trackers/recording_test.cc
  src/eval/ceiling_test.cc
  src/metrics/metrics_test.cc
  src/predict/export_test.cc
  src/model/model_test.cc
  src/networks/network_test.cc
  src/model/perceptual_hash_test.cc
  src/model/tiling_test.cc
  src/gaze/prediction_test.cc)
target_link_libraries(library-tests PRIVATE fovea-fuzz)

# `make sanitize-quick`: the parsers and the threads, compiled again with the sanitizers of the usual
# compiler. They take the place of their twins in the library, which supplies the rest.
if(NOT FOVEA_SANITIZE)
  file(GLOB importers CONFIGURE_DEPENDS src/import/trackers/*.cc)
  add_executable(sanitized-tests EXCLUDE_FROM_ALL ${importers}
    src/pipeline/supervisor.cc src/pipeline/supervisor_test.cc src/pipeline/worker_process.cc
    src/base/thread_pool.cc src/base/thread_pool_test.cc
    src/dataset/dataset.cc src/tables/table.cc src/tables/text_file.cc
    src/fuzz/targets.cc src/fuzz/targets_test.cc
    src/graph/graph.cc src/graph/graph_json.cc src/backends/cpu/host_ops.cc src/io/safetensors.cc
    src/codecs/bmp.cc src/codecs/exif.cc src/codecs/heif.cc src/io/npy.cc src/codecs/png.cc
    src/codecs/tiff.cc src/codecs/webp.cc
    src/model/model.cc)
  set_target_properties(sanitized-tests PROPERTIES
    EXPORT_COMPILE_COMMANDS OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
  target_compile_options(sanitized-tests PRIVATE -O0 -g1 ${sanitizers} -fno-sanitize-recover=all)
  target_compile_definitions(sanitized-tests PRIVATE _GLIBCXX_ASSERTIONS FOVEA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(sanitized-tests PRIVATE ${sanitizers} fovea fovea-core GTest::gtest_main
                                                PkgConfig::VIPS PkgConfig::PLUMBING)
endif()

if(FOVEA_TRAINER)
  # This one holds both our oneDNN and the copy inside LibTorch.
  fovea_add_tests(training-tests
    src/backends/torch/agreement_test.cc
    src/train/core/checkpoint_test.cc
    src/train/core/losses_test.cc
    src/train/recipe_file_test.cc
    src/train/core/sample_test.cc
    src/train/tensor_cache_test.cc
    src/train/training_test.cc)
  target_link_libraries(training-tests PRIVATE fovea-recipe)
  add_test(NAME Device.AgreesWithTheCpuInFp32 COMMAND device-check)
  set_tests_properties(Device.AgreesWithTheCpuInFp32 PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_test(NAME Int8.WithoutVnni COMMAND training-tests --gtest_filter=*Int8*)
    set_tests_properties(Int8.WithoutVnni PROPERTIES ENVIRONMENT ONEDNN_MAX_CPU_ISA=AVX2)
  endif()
endif()

add_executable(example-tour examples/tour.cc)
target_link_libraries(example-tour PRIVATE fovea::fovea)
add_executable(example-heat-map examples/heat_map.cc)
set_target_properties(example-heat-map example-tour PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(example-heat-map PRIVATE fovea::fovea)
add_test(NAME Example.FindsTheFace
  COMMAND example-heat-map ${PROJECT_SOURCE_DIR}/examples/astronaut.jpg example.png)
set_tests_properties(Example.FindsTheFace PROPERTIES
  PASS_REGULAR_EXPRESSION "look most at 2[0-5][0-9], 1[0-4][0-9]\n")
