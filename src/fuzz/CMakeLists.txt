# The entry points of the fuzzers. tests/fuzz has their seeds.
fovea_folder(
  SOURCES targets.cc targets.h
  USES codecs/vips import
  TESTS targets_test.cc)

set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -Wno-missing-declarations) # libFuzzer has no header for them.
if(FOVEA_SANITIZE)
  foreach(target model npy picture table tracker)
    add_executable(fuzz-${target} main.cc)
    target_compile_definitions(fuzz-${target} PRIVATE FOVEA_FUZZ_TARGET=${target})
    target_link_libraries(fuzz-${target} PRIVATE fovea-fuzz -fsanitize=fuzzer)
    add_dependencies(fuzz-${target} fovea-modules)
  endforeach()
  return()
endif()

add_library(fuzz-entry OBJECT main.cc) # For the compiler's warnings and clang-tidy.
target_compile_definitions(fuzz-entry PRIVATE FOVEA_FUZZ_TARGET=npy)
target_link_libraries(fuzz-entry PRIVATE fovea-fuzz)

# `make sanitize-quick`: the parsers and the threads, compiled again with the sanitizers of the usual
# compiler. They take the place of the libraries' own copies, and those supply the rest.
file(GLOB importers CONFIGURE_DEPENDS ../import/trackers/*.cc)
add_executable(sanitized-tests EXCLUDE_FROM_ALL targets.cc targets_test.cc ${importers}
  ../backends/cpu/fused_network.cc ../backends/cpu/fused_network_test.cc ../backends/cpu/layer_plan.cc
  ../backends/cpu/layers.cc ../backends/cpu/packing.cc
  ../base/thread_pool.cc ../base/thread_pool_test.cc
  ../codecs/exif.cc ../codecs/jpeg.cc ../codecs/jpeg_dc.cc ../codecs/png.cc ../codecs/png_reader.cc
  ../codecs/vips/bmp.cc ../codecs/vips/heif.cc ../codecs/vips/tiff.cc ../codecs/vips/webp.cc
  ../dataset/dataset.cc
  ../graph/graph.cc ../graph/graph_json.cc ../graph/shape_inference.cc
  ../io/npy.cc ../io/safetensors.cc
  ../model/model.cc
  ../pipeline/supervisor.cc ../pipeline/supervisor_test.cc ../pipeline/worker_process.cc
  ../tables/table.cc ../tables/text_file.cc)
set_target_properties(sanitized-tests PROPERTIES
  EXPORT_COMPILE_COMMANDS OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
fovea_unify(sanitized-tests)
set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
target_compile_options(sanitized-tests PRIVATE -O0 -g1 ${sanitizers} -fno-sanitize-recover=all)
target_compile_definitions(sanitized-tests PRIVATE _GLIBCXX_ASSERTIONS FOVEA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(sanitized-tests PRIVATE ${sanitizers} -Wl,--allow-multiple-definition fovea-import
  fovea-codecs-vips GTest::gtest_main)
add_dependencies(sanitized-tests fovea-modules)
