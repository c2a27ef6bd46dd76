# Recipes, data sets, distillation and MPI, round the training core.
fovea_folder(
  SOURCES curves.cc curves.h degrade.cc degrade.h distillation.cc distillation.h feature_cache.cc
    feature_cache.h fine_tuning.cc fine_tuning.h head_labels.cc head_labels.h mpi.cc mpi.h recipe_checks.cc recipe_checks.h recipe_file.cc recipe_file.h
    recipe_keys.cc recipe_keys.h synthetic_layouts.cc synthetic_layouts.h tensor_cache.cc
    tensor_cache.h toml_section.h train.cc training_data.cc training_data.h
  PUBLIC train.h
  USES report train/core
  LINKS tomlplusplus::tomlplusplus MPI::MPI_CXX
  TESTS degrade_test.cc recipe_file_test.cc tensor_cache_test.cc training_test.cc)
