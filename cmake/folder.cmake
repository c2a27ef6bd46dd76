# fovea_folder() makes the library of one folder of src, and its tests.
#
#   MODULE      it is not linked, but loaded when first needed: see src/base/module.h
#   SOURCES     its files
#   PUBLIC      the headers of include/fovea that it implements
#   USES        the folders that it may include. They must have been added already.
#   LINKS       other projects' libraries
#   TESTS       files for GoogleTest, which make one program
#   TESTS_USE   further folders that those may include
#   TESTS_LINK  and further libraries
#
# The library of src/backends/cpu is the target fovea-backends-cpu, and its tests are
# fovea-backends-cpu-tests. An #include of anything else fails the build.

# The targets of folders, and every header that those and the folders that they use have.
function(fovea_resolve folders targets_out headers_out)
  set(targets "")
  set(headers "")
  foreach(folder ${folders})
    string(REPLACE / - target fovea-${folder})
    if(NOT TARGET ${target})
      message(FATAL_ERROR "${CMAKE_CURRENT_SOURCE_DIR} uses ${folder}, which does not come before it in src/CMakeLists.txt.")
    endif()
    get_target_property(own ${target} FOVEA_HEADERS)
    list(APPEND targets ${target})
    list(APPEND headers ${own})
  endforeach()
  list(REMOVE_DUPLICATES headers)
  set(${targets_out} ${targets} PARENT_SCOPE)
  set(${headers_out} ${headers} PARENT_SCOPE)
endfunction()

function(fovea_check_includes target files headers)
  list(TRANSFORM files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  set(script ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  add_custom_command(OUTPUT ${target}.checked
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" "-DALLOWED=${headers}" -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch ${target}.checked
    DEPENDS ${files} ${script}
    COMMENT "Checking the includes of ${target}" VERBATIM)
  target_sources(${target} PRIVATE ${target}.checked)
endfunction()

# Compiles a target's files a few at a time, which halves the time of a build and of clang-tidy. So
# a name in an anonymous namespace must be unique in its folder. Clang's analyser looks into an
# included file only if the includer is called UnifiedSource. Highway includes a kernels.cc again
# for each instruction set, so that stays alone.
function(fovea_unify target)
  get_target_property(files ${target} SOURCES)
  list(FILTER files INCLUDE REGEX "[.]cc$")
  list(FILTER files EXCLUDE REGEX "kernels[.]cc$")
  set(count 0)
  foreach(file ${files})
    math(EXPR group "${count} / 12")
    math(EXPR count "${count} + 1")
    cmake_path(GET file PARENT_PATH subfolder)
    cmake_path(GET subfolder FILENAME subfolder)
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP UnifiedSource${subfolder}${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included file for a header, where that warning would be right.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# lib/fovea/libfovea-NAME.so
function(fovea_module name)
  add_library(fovea-${name}-module MODULE ${ARGN})
  set_target_properties(fovea-${name}-module PROPERTIES
    OUTPUT_NAME fovea-${name} LIBRARY_OUTPUT_DIRECTORY ${build_prefix}/lib/fovea)
  target_link_options(fovea-${name}-module PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/module.map)
  add_dependencies(fovea-modules fovea-${name}-module)
  set_property(GLOBAL APPEND PROPERTY FOVEA_MODULES fovea-${name}-module)
endfunction()

# A module that is just a table of a C library's functions. This folder gets the library's headers.
function(fovea_table_module name source library)
  fovea_module(${name} ${source})
  target_include_directories(fovea-${name}-module PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(fovea-${name}-module PRIVATE ${library})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  target_include_directories(fovea-${folder} SYSTEM PRIVATE $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
endfunction()

function(fovea_folder)
  cmake_parse_arguments(PARSE_ARGV 0 arg "MODULE" "" "SOURCES;PUBLIC;USES;LINKS;TESTS;TESTS_USE;TESTS_LINK")
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE / - target fovea-${folder})
  fovea_resolve("${arg_USES}" used headers)
  set(files ${arg_SOURCES})
  list(TRANSFORM arg_SOURCES PREPEND ${folder}/ OUTPUT_VARIABLE own)
  list(FILTER own INCLUDE REGEX "[.]h$")
  list(APPEND headers ${own})
  file(RELATIVE_PATH public ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include/fovea)
  foreach(header ${arg_PUBLIC})
    list(APPEND headers fovea/${header})
    list(APPEND files ${public}/${header})
  endforeach()

  add_library(${target} STATIC ${arg_SOURCES})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PUBLIC ${used} ${arg_LINKS})
  set_target_properties(${target} PROPERTIES FOVEA_HEADERS "${headers}")
  fovea_unify(${target})
  fovea_check_includes(${target} "${files}" "${headers}")
  if(arg_MODULE)
    cmake_path(GET folder FILENAME name)
    fovea_module(${name} $<TARGET_OBJECTS:${target}>)
    target_link_libraries(fovea-${name}-module PRIVATE ${target})
  endif()
  if(NOT FOVEA_TESTS OR NOT arg_TESTS)
    return()
  endif()

  fovea_resolve("${arg_TESTS_USE}" used more)
  file(GLOB helpers RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/testing/*.h)
  add_executable(${target}-tests ${arg_TESTS})
  set_target_properties(${target}-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_compile_definitions(${target}-tests PRIVATE FOVEA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${target}-tests PRIVATE -O1) # It compiles in half the time.
  target_link_libraries(${target}-tests PRIVATE ${target} ${used} ${arg_TESTS_LINK} GTest::gmock_main)
  fovea_unify(${target}-tests)
  fovea_check_includes(${target}-tests "${arg_TESTS}" "${headers};${more};${helpers}")
  gtest_discover_tests(${target}-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS ${fovea_test_group})
  add_dependencies(${target}-tests fovea-modules)
  add_dependencies(${fovea_test_group}-tests ${target}-tests)
endfunction()
