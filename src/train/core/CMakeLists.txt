# The training loop, its losses and its optimisers. It takes pixels, not files, so it builds
# wherever there is a LibTorch.
fovea_folder(
  SOURCES batch.cc batch.h checkpoint.cc checkpoint.h cutmix.cc cutmix.h device.cc gaze_set.h
    hint_loss.cc hint_loss.h learner.cc learner.h losses.cc losses.h map_losses.cc map_losses.h
    model_builder.cc model_builder.h online_teacher.cc online_teacher.h optimiser.cc optimiser.h
    output_head.cc output_head.h process_group.h recipe.h sample.cc sample.h sampler.cc sampler.h
    schedule.cc schedule.h start.cc start.h training.cc training.h validation.cc validation.h
  PUBLIC device.h
  USES backends/torch metrics networks
  TESTS checkpoint_test.cc losses_test.cc sample_test.cc
  TESTS_USE backends/cpu)

add_executable(device-check device_check.cc)
target_link_libraries(device-check PRIVATE fovea-train-core)
if(FOVEA_TESTS)
  add_test(NAME Device.AgreesWithTheCpuInFp32 COMMAND device-check)
  set_tests_properties(Device.AgreesWithTheCpuInFp32 PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive LABELS training)
  add_dependencies(training-tests device-check)
endif()
