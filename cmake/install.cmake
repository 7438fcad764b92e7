# A wheel gets the program and the module.
if(SKBUILD)
  install(TARGETS einloom_program DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel EXCLUDE_FROM_ALL)
  install(TARGETS _core DESTINATION einloom COMPONENT wheel EXCLUDE_FROM_ALL)
endif()

# Any other installation gets the program and the library, as a CMake package.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/einloom)
install(TARGETS einloom_program)
install(TARGETS einloom EXPORT einloom-targets)
install(FILES ${yaml_archive} DESTINATION ${package_dir} RENAME libyaml.a)
install(DIRECTORY src/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/einloom
        FILES_MATCHING PATTERN *.hpp PATTERN cli EXCLUDE PATTERN bindings EXCLUDE)
install(EXPORT einloom-targets NAMESPACE einloom:: DESTINATION ${package_dir})
write_basic_package_version_file(einloom-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/einloom-config.cmake ${PROJECT_BINARY_DIR}/einloom-config-version.cmake
        DESTINATION ${package_dir})
