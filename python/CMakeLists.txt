# The package fovea: python/fovea, with the module _core. In the build folder it is whole in python/.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS core.cc)
target_link_libraries(_core PRIVATE fovea)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fovea INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION fovea)
else()
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/fovea/*.py ${PROJECT_SOURCE_DIR}/python/fovea/*.pyi
    ${PROJECT_SOURCE_DIR}/python/fovea/py.typed)
  foreach(source ${sources})
    cmake_path(GET source FILENAME name)
    configure_file(${source} fovea/${name} COPYONLY)
  endforeach()
endif()
