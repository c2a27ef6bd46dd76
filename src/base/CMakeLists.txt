# Errors, text, threads, the machine's limits and the memory budget.
fovea_folder(
  SOURCES budget.cc bytes.h error.cc fail.h first_exception.h geometry.cc limits.h machine.cc machine.h
    module.cc module.h names.h overloaded.h parallel.cc parallel.h random.h text.h thread_pool.cc thread_pool.h
  PUBLIC budget.h error.h geometry.h machine.h visibility.h
  LINKS Threads::Threads ${CMAKE_DL_LIBS}
  TESTS budget_test.cc machine_test.cc parallel_test.cc thread_pool_test.cc)

# That puts the modules on the RPATH of whatever is built here.
target_link_directories(fovea-base INTERFACE ${build_prefix}/lib/fovea)
