# What `cmake --install` and pip install.

set_target_properties(fovea-cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set(weights ${all_weights})
list(REMOVE_ITEM weights ${bundled_weights} "")
if(SKBUILD)
  install(FILES ${weights} DESTINATION ${SKBUILD_DATA_DIR}/share/fovea/weights)
  install(TARGETS fovea-cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
  return()
endif()

# One shared library, so that a program that uses it need not find fovea's own dependencies.
file(CONFIGURE OUTPUT generated/shared.cc CONTENT "")
add_library(fovea-shared SHARED ${PROJECT_BINARY_DIR}/generated/shared.cc)
list(JOIN folders , whole)
target_link_libraries(fovea-shared PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${whole}>")
if(LINUX)
  # The standard library's templates would be exported too.
  target_link_options(fovea-shared PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
endif()
target_compile_features(fovea-shared INTERFACE cxx_std_20)
set_target_properties(fovea-shared PROPERTIES
  OUTPUT_NAME fovea
  EXPORT_NAME fovea
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,${whole}"
  EXPORT_COMPILE_COMMANDS OFF
  INSTALL_RPATH_USE_LINK_PATH ON)

# Libraries in the checkout's own environment would go with the checkout, so the installation gets
# an environment of its own.
cmake_path(IS_PREFIX PROJECT_SOURCE_DIR ${dnnl_DIR} NORMALIZE dependencies_in_checkout)
if(dependencies_in_checkout)
  set(runtime lib/fovea)
  set_target_properties(fovea-cli fovea-shared PROPERTIES INSTALL_RPATH "$ORIGIN/../${runtime}/lib")
  install(CODE "
    file(REAL_PATH \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${runtime}\" place)
    execute_process(COMMAND scripts/install-runtime \${place}
      WORKING_DIRECTORY \"${PROJECT_SOURCE_DIR}\" COMMAND_ERROR_IS_FATAL ANY)")
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(fovea-config-version.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS fovea-cli DESTINATION bin)
install(TARGETS fovea-shared EXPORT fovea LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(EXPORT fovea FILE fovea-config.cmake NAMESPACE fovea:: DESTINATION lib/cmake/fovea)
install(FILES ${PROJECT_BINARY_DIR}/fovea-config-version.cmake DESTINATION lib/cmake/fovea)
install(FILES ${weights} DESTINATION share/fovea/weights)
install(DIRECTORY include/fovea DESTINATION include REGEX "/(device|train)[.]h$" EXCLUDE)
install(FILES packaging/completions/fovea.bash DESTINATION share/bash-completion/completions RENAME fovea)
install(FILES packaging/completions/fovea.zsh DESTINATION share/zsh/site-functions RENAME _fovea)
install(FILES packaging/completions/fovea.fish DESTINATION share/fish/vendor_completions.d)
