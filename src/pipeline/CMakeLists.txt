# Batches: inputs, the names of outputs, the journal, and supervised workers.
fovea_folder(
  SOURCES analysis_json.cc analysis_json.h batch.cc batch_plan.cc batch_plan.h batch_worker.cc
    batch_worker.h crop_file.cc figure.cc figure.h footprint.cc inputs.cc inputs.h journal.cc journal.h
    output_names.cc output_names.h path_list.cc supervisor.cc worker_process.cc worker_process.h
  PUBLIC batch.h footprint.h supervisor.h
  USES predict
  TESTS supervisor_test.cc)
