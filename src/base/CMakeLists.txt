# Errors, text, threads, the machine's limits and the memory budget.
fovea_folder(
  SOURCES budget.cc bytes.h error.cc fail.h geometry.cc limits.h machine.cc machine.h names.h
    overloaded.h parallel.cc parallel.h random.h text.h thread_pool.cc thread_pool.h
  PUBLIC budget.h error.h geometry.h machine.h visibility.h
  LINKS Threads::Threads ${CMAKE_DL_LIBS}
  TESTS budget_test.cc machine_test.cc parallel_test.cc thread_pool_test.cc)
