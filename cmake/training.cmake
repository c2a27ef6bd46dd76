# The training core takes pixels, not files, so it builds wherever there is a LibTorch.

set(FOVEA_TORCH_DIR "" CACHE PATH "The torch folder of a PyTorch from pip, to use as LibTorch")
if(FOVEA_TORCH_DIR)
  # Its own CMake files ask for the CUDA toolkit, which nothing here needs: fovea has no kernels.
  file(GLOB torch_libraries ${FOVEA_TORCH_DIR}/lib/libc10.so ${FOVEA_TORCH_DIR}/lib/libtorch_cpu.so
                            ${FOVEA_TORCH_DIR}/lib/libtorch_cuda.so)
  if(NOT torch_libraries)
    message(FATAL_ERROR "${FOVEA_TORCH_DIR} is not PyTorch's folder. Give site-packages/torch.")
  endif()
  add_library(torch INTERFACE IMPORTED)
  target_include_directories(torch INTERFACE ${FOVEA_TORCH_DIR}/include)
  # libtorch_cuda registers itself when it is loaded, and no symbol of it is named.
  target_link_libraries(torch INTERFACE -Wl,--no-as-needed ${torch_libraries} -Wl,--as-needed)
else()
  find_package(Torch REQUIRED)
endif()

add_library(fovea-training STATIC
  src/backends/torch/torch_backend.cc
  src/train/core/checkpoint.cc
  src/train/core/degrade.cc
  src/train/core/hint_loss.cc
  src/train/core/learner.cc
  src/train/core/losses.cc
  src/train/core/map_losses.cc
  src/train/core/model_builder.cc
  src/train/core/optimiser.cc
  src/train/core/output_head.cc
  src/train/core/sample.cc
  src/train/core/schedule.cc
  src/train/core/start.cc
  src/train/core/training.cc
  src/train/core/validation.cc)
target_link_libraries(fovea-training PUBLIC fovea-core torch)

add_executable(device-check src/train/core/device_check.cc)
target_link_libraries(device-check PRIVATE fovea-training)

if(FOVEA_LIBRARY)
  find_package(tomlplusplus REQUIRED)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  add_library(fovea-recipe STATIC
    src/train/distillation.cc
    src/train/feature_cache.cc
    src/train/synthetic_layouts.cc
    src/train/recipe_file.cc
    src/train/recipe_checks.cc
    src/train/tensor_cache.cc)
  target_link_libraries(fovea-recipe PUBLIC fovea fovea-training PRIVATE tomlplusplus::tomlplusplus)

  add_executable(fovea-train
    apps/train/main.cc
    src/train/training_data.cc
    src/train/curves.cc
    src/train/mpi.cc)
  target_link_libraries(fovea-train PRIVATE fovea-command fovea-recipe MPI::MPI_CXX)

  add_executable(bench-interpreters EXCLUDE_FROM_ALL bench/interpreters.cc)
  target_compile_definitions(bench-interpreters PRIVATE FOVEA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(bench-interpreters PRIVATE fovea-command fovea-training)
endif()
