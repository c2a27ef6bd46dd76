# The training core takes pixels, not files, so it builds wherever there is a LibTorch.

find_package(Torch REQUIRED)

add_library(fovea-training STATIC
  src/graph/torch_interpreter.cc
  src/train/checkpoint.cc
  src/train/degrade.cc
  src/train/learner.cc
  src/train/losses.cc
  src/train/optimiser.cc
  src/train/output_head.cc
  src/train/sample.cc
  src/train/schedule.cc
  src/train/training.cc)
target_link_libraries(fovea-training PUBLIC fovea-core torch)

if(FOVEA_LIBRARY)
  find_package(tomlplusplus REQUIRED)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  add_library(fovea-recipe STATIC src/train/kept.cc src/train/layouts.cc src/train/recipe.cc)
  target_link_libraries(fovea-recipe PUBLIC fovea fovea-training PRIVATE tomlplusplus::tomlplusplus)

  add_executable(fovea-train src/cli/trainer_main.cc src/train/curves.cc src/train/mpi_team.cc)
  target_link_libraries(fovea-train PRIVATE fovea-command fovea-recipe MPI::MPI_CXX)

  add_executable(bench-interpreters EXCLUDE_FROM_ALL bench/interpreters.cc)
  target_link_libraries(bench-interpreters PRIVATE fovea-command fovea-training)
endif()
