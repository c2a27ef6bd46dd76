# The command, with a file for each subcommand.
add_executable(fovea-cli adapt.cc bench.cc crop.cc data.cc data_import.cc eval.cc export.cc fit.cc main.cc
  models.cc pictures.cc predict.cc regions.cc serve.cc train.cc)
set_target_properties(fovea-cli PROPERTIES OUTPUT_NAME fovea)
fovea_unify(fovea-cli)
target_compile_options(fovea-cli PRIVATE -O1) # It only parses and prints.
target_link_libraries(fovea-cli PRIVATE app-server fovea)
