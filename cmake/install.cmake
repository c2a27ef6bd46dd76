# What `cmake --install` installs. packaging/bundle makes the wheel and the archive of it.

get_property(modules GLOBAL PROPERTY FOVEA_MODULES)
set_target_properties(fovea-cli fovea ${modules} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(fovea-cli PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
set_target_properties(fovea PROPERTIES INSTALL_RPATH "$ORIGIN/fovea")
set(weights ${all_weights})
list(REMOVE_ITEM weights ${bundled_weights} "")

# Libraries in the checkout's own environment would go with the checkout, so the installation gets
# an environment of its own.
cmake_path(IS_PREFIX PROJECT_SOURCE_DIR ${dnnl_DIR} NORMALIZE dependencies_in_checkout)
if(dependencies_in_checkout AND NOT FOVEA_BUNDLE)
  set(runtime lib/fovea)
  set_property(TARGET fovea-cli APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../${runtime}/lib")
  set_property(TARGET fovea APPEND PROPERTY INSTALL_RPATH "$ORIGIN/fovea/lib")
  set_property(TARGET ${modules} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/lib")
  install(CODE "
    file(REAL_PATH \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${runtime}\" place)
    execute_process(COMMAND scripts/install-runtime \${place}
      WORKING_DIRECTORY \"${PROJECT_SOURCE_DIR}\" COMMAND_ERROR_IS_FATAL ANY)")
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(fovea-config-version.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS fovea-cli DESTINATION bin)
install(TARGETS fovea EXPORT fovea LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(TARGETS ${modules} LIBRARY DESTINATION lib/fovea)
install(EXPORT fovea FILE fovea-config.cmake NAMESPACE fovea:: DESTINATION lib/cmake/fovea)
install(FILES ${PROJECT_BINARY_DIR}/fovea-config-version.cmake DESTINATION lib/cmake/fovea)
install(FILES ${weights} DESTINATION share/fovea/weights)
install(DIRECTORY include/fovea DESTINATION include REGEX "/(device|train)[.]h$" EXCLUDE)
install(FILES packaging/completions/fovea.bash DESTINATION share/bash-completion/completions RENAME fovea)
install(FILES packaging/completions/fovea.zsh DESTINATION share/zsh/site-functions RENAME _fovea)
install(FILES packaging/completions/fovea.fish DESTINATION share/fish/vendor_completions.d)
