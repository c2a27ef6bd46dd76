# The C++ examples, which run as tests.
add_executable(example-tour tour.cc)
target_link_libraries(example-tour PRIVATE fovea::fovea)
add_executable(example-heat-map heat_map.cc)
set_target_properties(example-heat-map example-tour PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(example-heat-map PRIVATE fovea::fovea)
add_test(NAME Example.FindsTheFace
  COMMAND example-heat-map ${PROJECT_SOURCE_DIR}/examples/astronaut.jpg example.png)
set_tests_properties(Example.FindsTheFace PROPERTIES LABELS library
  PASS_REGULAR_EXPRESSION "look most at 2[0-5][0-9], 1[0-4][0-9]\n")
add_dependencies(library-tests example-heat-map example-tour)
