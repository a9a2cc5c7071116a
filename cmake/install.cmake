include(CMakePackageConfigHelpers)

# Nothing installed depends on the architecture, so there is no library directory to look up.
set(CMAKE_INSTALL_INCLUDEDIR include CACHE STRING "Where headers are installed")
set(CMAKE_INSTALL_DATADIR share CACHE STRING "Where architecture-independent data is installed")
set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/cuprim")
if(NOT CMAKE_INSTALL_DATADIR) # as a parent's GNUInstallDirs leaves it
  set(package_dir share/cmake/cuprim)
endif()

install(DIRECTORY include/cuprim DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(TARGETS cuprim EXPORT cuprim INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT cuprim NAMESPACE cuprim:: FILE cuprim-targets.cmake DESTINATION "${package_dir}")

# Every release runs the programs written for earlier ones.
write_basic_package_version_file("${PROJECT_BINARY_DIR}/cuprim-config-version.cmake"
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/cuprim-config.cmake cmake/cuprim-usage.cmake
              "${PROJECT_BINARY_DIR}/cuprim-config-version.cmake"
        DESTINATION "${package_dir}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME cuprim-${PROJECT_VERSION})
  include(CPack)
endif()
